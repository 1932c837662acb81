"""Check a saved assignment and copy it to its hand-in name.

In a terminal: python -m w2vlab.handin NOTEBOOK STUDENT_ID
"""

import argparse
import importlib
import itertools
import json
import os
import re
import sys
from pathlib import Path

from w2vlab import LabError
from w2vlab._support.figures import shown_results
from w2vlab._support.saved import Cell, read_cells, saved_results

RUN_ALL = "Choose Kernel → Restart Kernel and Run All Cells, then save."


def hand_in(student_id: str, lab: str | None = None, notebook: str | Path | None = None) -> None:
    """Check the saved notebook, and write <lab>_<student_id>.ipynb if it is ready."""
    if student_id == "":
        print("When you are ready: save, type your student id between the quotes, and run this.")
        return
    if not isinstance(student_id, str) or not re.fullmatch(
        r"[A-Za-z0-9]*\d[A-Za-z0-9]*", student_id
    ):
        raise LabError('A student id is letters and digits between quotes, such as "111000001".')
    on_colab = "google.colab" in sys.modules and notebook is None
    path = Path(notebook or _open_notebook(lab))
    try:
        content = _colab_notebook() if on_colab else path.read_bytes()
        cells = read_cells(content)
    except (OSError, LabError) as error:
        raise LabError(f'Cannot read {path}: {error}. Name it with notebook="...".') from None

    checks = readiness(cells)
    if notebook is None and not on_colab:
        checks = {"Saved": _unsaved(cells), **checks}
    for name, problem in checks.items():
        print(f"✗ {name}: {problem}" if problem else f"✓ {name}")
    name = f"{lab or _lab_name(cells, path)}_{student_id}.ipynb"
    if any(checks.values()):
        raise LabError(
            f"No copy was written. Mend each ✗. To hand in unfinished work, name it {name} yourself."
        )
    copy = path.with_name(name)
    _write_without_loss(copy, content)
    print(f"✓ Ready. Upload {copy.resolve()}")
    if on_colab:
        importlib.import_module("google.colab.files").download(str(copy))


def readiness(cells: list[Cell]) -> dict[str, str]:
    """Each check's name, and what is wrong if anything is."""
    code = [cell for cell in cells if cell.kind == "code" and _is_work(cell)]
    numbers = [cell.run_number or 0 for cell in code]
    errors = [out["error"] for cell in code for out in cell.outputs if "error" in out]
    printed = "".join(out.get("text/plain", "") for cell in code for out in cell.outputs)
    results = saved_results(cells)
    kinds = [result.get("kind") for result in results]
    words = {str(result.get("word")) for result in results if result.get("kind") == "neighbors"}
    checks = {
        "Run from top to bottom": (
            all(a < b for a, b in itertools.pairwise([0, *numbers])),
            RUN_ALL,
        ),
        "No errors": (not errors, f"a cell ended with {''.join(errors[:1])[:200]}"),
        "Self-check": ("passes the self-check" in printed, "check_model(Word2Vec) has not passed."),
        "Learning curve": ("curve" in kinds, "call plot_curve(run) in task 2."),
        "t-SNE map": ("tsne" in kinds, "call plot_tsne(vectors) in task 3."),
        "Neighbour lists": (len(words) >= 2, "call show_neighbors for two words in task 4."),
    }
    return {name: "" if passed else problem for name, (passed, problem) in checks.items()}


def _is_work(cell: Cell) -> bool:
    lines = [line for line in cell.source.splitlines() if line.split("#")[0].strip()]
    return bool(lines) and not any(line.startswith("hand_in(") for line in lines)


def _unsaved(cells: list[Cell]) -> str:
    """Compares the file with what this kernel has run and shown."""
    history = getattr(sys.modules["__main__"], "In", [])
    ran = [cell for cell in cells if cell.run_number and _is_work(cell)]
    latest = max((cell.run_number or 0 for cell in ran), default=0)
    ran_since = any(_is_work(Cell("code", source)) for source in history[latest + 1 :])
    shown = json.loads(json.dumps(shown_results[-1:]))
    if ran_since or (shown and shown[0] not in saved_results(cells)):
        return "the file is older than what you ran. Save (Ctrl+S), then run this cell again."
    return ""


def _open_notebook(lab: str | None) -> Path:
    # JupyterLab and VS Code each say which file the kernel belongs to.
    told = getattr(
        sys.modules["__main__"], "__vsc_ipynb_file__", os.environ.get("JPY_SESSION_NAME")
    )
    here = Path(Path(told or "").name)
    return here if here.is_file() else Path(f"{lab}.ipynb")


def _colab_notebook() -> bytes:
    colab = importlib.import_module("google.colab._message")
    return json.dumps(colab.blocking_request("get_ipynb", timeout_sec=60)["ipynb"]).encode()


def _lab_name(cells: list[Cell], path: Path) -> str:
    stated = re.search(r'hand_in\(.*lab="([\w-]+)"', "\n".join(cell.source for cell in cells))
    return stated[1] if stated else path.stem.split("_")[0]


def _write_without_loss(path: Path, content: bytes) -> None:
    if path.exists():
        if path.read_bytes() == content:
            return
        names = (path.with_suffix(f".earlier-{number}.ipynb") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        print(f"  Your earlier copy is kept as {kept.name}")
    path.write_bytes(content)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m w2vlab.handin", description=hand_in.__doc__)
    parser.add_argument("notebook")
    parser.add_argument("student_id")
    arguments = parser.parse_args()
    # A Windows console may have no ✓.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        hand_in(arguments.student_id, notebook=arguments.notebook)
    except LabError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
