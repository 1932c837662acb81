"""Look for answers and hidden tests in what students would get."""

import json
import re

from nbformat import NotebookNode

from autograder.places import STAFF_PACKAGES

_REGION = re.compile(
    r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)[^\n]*\n(.*?)\n[^\n]*END \1", re.DOTALL
)
_MARKER = re.compile(
    r"(BEGIN|END)[ _]+(SOLUTIONS?|HIDDEN[ _]+TESTS?|MARK(ING)?[ _]+SCHEME)"
    rf"|(import|from) ({'|'.join(folder.name for folder in STAFF_PACKAGES)})",
    re.IGNORECASE,
)
_DISTINCTIVE = 30  # characters; shorter lines recur by chance


def find_leaks(
    sources: dict[str, NotebookNode], files: dict[str, bytes], by_line: bool = True
) -> list[str]:
    """A whole answer may be in no file. `by_line` also keeps its single lines out of its own notebook."""
    texts = {name: _text(name, content) for name, content in files.items()}
    leaks = [
        f"{name} contains {found[0]!r}"
        for name, text in texts.items()
        if (found := _MARKER.search(text))
    ]
    squeezed = {name: _squeeze(text) for name, text in texts.items()}
    for name, notebook in sources.items():
        for cell in notebook.cells:
            for kind, region in _REGION.findall(cell.source):
                lines = [line for line in map(_squeeze, region.splitlines()) if line]
                places = [
                    file
                    for file, text in squeezed.items()
                    if len(lines) > 1 and "".join(lines) in text
                ]
                alone = lines if by_line or (kind == "SOLUTION" and len(lines) == 1) else []
                if any(
                    len(one) >= _DISTINCTIVE and one in squeezed[f"{name}.ipynb"] for one in alone
                ):
                    places.append(f"{name}.ipynb")
                first = region.strip().splitlines()[0] if region.strip() else ""
                leaks += [
                    f"{file} has {kind.lower()} from {name}: {first}"
                    for file in sorted(set(places))
                ]
    return leaks


def _text(name: str, content: bytes) -> str:
    if not name.endswith(".ipynb"):
        return content.decode(errors="replace")
    cells = json.loads(content)["cells"]
    return "\n".join("".join(cell["source"]) + str(cell.get("outputs") or "") for cell in cells)


def _squeeze(text: str) -> str:
    return re.sub(r"\s+", "", text)
