"""solutions/released.json: each written question as it was handed out, with its marking guide."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from autograder.core.rules import Wording, Wordings
from autograder.core.term import Term
from autograder.notebook.handout import Handout
from labcheck import LabError

_WORDINGS = TypeAdapter(Wordings)


def released_path(term: Term) -> Path:
    return term.root / "solutions" / "released.json"


def read_released(term: Term) -> Wordings:
    path = released_path(term)
    try:
        return _WORDINGS.validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError:
        raise LabError(
            f"{path} is damaged. Put it back from git. If you delete it, TAs see only today's guides."
        ) from None


def with_todays(handout: Handout) -> bytes:
    """The file's next content. A guide that is mended under the same question replaces the old one."""
    wordings = {column: dict(versions) for column, versions in handout.released.items()}
    for part in (part for part in handout.parts.values() if part.guide):
        wordings.setdefault(part.column, {})[part.version] = Wording(part.asked, part.guide)
    return _WORDINGS.dump_json(wordings, indent=1) + b"\n" if wordings else b""
