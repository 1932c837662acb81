"""Who else made this work? The LMS, the notebook and the file's name may each say."""

import re
from collections.abc import Collection
from contextlib import suppress

from autograder.core.roster import Roster
from autograder.core.submission import Submission
from autograder.intake import causes
from labcheck import LabError
from labcheck.cells import read_cells
from labcheck.ids import StudentId

_GROUP_WORDS = re.compile(r"(?i)group|grupp?[eo]|team|pair|[組组]")


def ids_typed_in(notebook: bytes) -> StudentId:
    """From the last line `student_id = ...` that is filled in."""
    with suppress(LabError):
        code = "\n".join(cell.source for cell in read_cells(notebook) if cell.kind == "code")
        for line in reversed(re.findall(r"(?m)^student_id\s*=([^#\n]{1,500})", code)):
            if typed := re.sub(r"""["'\[\]()]""", " ", line).strip():
                return StudentId.typed(typed)
    return StudentId("")


def find_partners(
    submission: Submission,
    roster: Roster,
    in_lms: Collection[str],
    typed: StudentId,
    in_name: Collection[str],
    group_size: int,
) -> None:
    """Fills in the submission's partners, and its doubts about them."""
    owner, written = submission.student_id, typed.members
    if in_name and not all(map(roster.find, in_name)):
        if _keys(roster, in_name) != _keys(roster, written):
            in_name = ()  # the other number may be no student's
        else:
            submission.doubts = [d for d in submission.doubts if not causes.SEVERAL_IDS.gave(d)]
    sources = {"the LMS": in_lms, "the notebook": written, "the file's name": in_name}
    members = next((ids for ids in sources.values() if len(ids) > 1), ())
    if not members:
        group = submission.lms.group if submission.lms and not in_lms else ""
        if group and (group_size > 1 or _GROUP_WORDS.search(group)):
            submission.doubts.append(causes.NO_PARTNER(group))
        return

    # Where the roster has only addresses, the ids that students typed can only be counted.
    has_ids = not any((one := roster.find(member)) and one.stand_in for member in in_lms)
    everyone = _keys(roster, members)
    agree = roster.key(owner) in everyone and all(
        (_keys(roster, ids) == everyone if len(ids) > 1 else _keys(roster, ids) <= everyone)
        if has_ids
        else len(ids) in (0, 1, len(everyone))
        for source, ids in sources.items()
        if source != "the LMS"
    )
    if not agree:
        said = [f"{source} has {' and '.join(ids)}" for source, ids in sources.items() if ids]
        submission.doubts.append(
            causes.GROUPS_DIFFER("; ".join([f"it is filed under {owner}", *said]))
        )
    for member in (member for member in members if not roster.same(member, owner)):
        if listed := roster.find(member):
            submission.partners.append(listed.student_id)
        elif roster.students:
            submission.doubts.append(causes.UNLISTED_PARTNER(member))
        else:
            submission.partners.append(member)
    submission.signed = typed.text


def _keys(roster: Roster, ids: Collection[str]) -> set[str]:
    return {roster.key(one) for one in ids}
