"""Check a saved assignment and copy it to its hand-in name.

In a terminal: python -m w2vlab.handin NOTEBOOK STUDENT_ID
"""

import argparse
import importlib
import json
import re
import sys
import time
from pathlib import Path

from labcheck.cells import Cell, read_cells, shown_results
from labcheck.checks import print_checks
from labcheck.ids import StudentId
from w2vlab import LabError
from w2vlab._support import handin_copies as copies
from w2vlab._support import handin_kernel as kernel
from w2vlab._support.handin_checks import calls_hand_in, readiness, report_forecast, run_all
from w2vlab.selfcheck.student import current_student


def hand_in(
    student_id: str,
    lab: str | None = None,
    notebook: str | Path | None = None,
    anyway: bool = False,
) -> None:
    """Wait for you to save, check the notebook, and write <lab>_<student_id>.ipynb if it is ready.

    With `anyway=True`, unfinished work is copied too.
    """
    if not isinstance(student_id, str) and current_student() is None:
        raise LabError('A student id is letters and digits between quotes, such as "111000001".')
    if not (student_id := StudentId.typed(student_id).text):
        where = "between the quotes" if current_student() is None else "at the top"
        print(f"Not ready: your student id is empty. Type it {where}. {run_all()}")
        return
    inputs, path = kernel.code_that_ran(), Path(notebook) if notebook else None
    on_colab = "google.colab" in sys.modules and notebook is None
    content = None
    # A kernel that has shown no result is not the kernel of the notebook that it names.
    if path and not shown_results:
        inputs = None
    if on_colab:
        path, content = Path(f"{lab}.ipynb"), kernel.colab_notebook()
    elif inputs is not None:
        path, content = kernel.next_save(path, inputs) or (None, None)
    if not path:
        # Tools that run the whole notebook end here, so this is advice and no error.
        print(
            f"✗ Saved: no assignment was saved in {Path.cwd()}. Run this cell again, and then save."
        )
        return
    content, cells = _read(path, content)
    in_name = "_".join(StudentId(student_id).members)
    copy = path.with_name(f"{lab or _lab_name(cells, path)}_{in_name}.ipynb")
    if inputs is not None:
        print("✓ Saved" + ("" if on_colab else f" as {path.name} at {time.strftime('%H:%M:%S')}"))
        if problem := kernel.out_of_step(cells, inputs):
            print(f"✗ The saved code is what ran: {problem}{copies.outdated(copy, path)}")
            return
    checks, marked = readiness(cells, student_id, path.parent)
    is_ready = all(check.passed for check in checks)
    print_checks(checks)
    print(f"{marked} {report_forecast(cells)}".strip())
    if not (is_ready or anyway):
        how = "add anyway=True to hand_in(...)" if kernel.code_that_ran() else "add --anyway"
        raise LabError(
            f"No copy was written. Mend each ✗. To hand in unfinished work, {how}."
            + copies.outdated(copy, path)
        )
    if on_colab or copy.name != path.name:
        content = _without_old_advice(content, cells)
    copies.write_the_only_copy(copy, content, path)
    verdict = "✓ Ready." if is_ready else "Not finished, but copied."
    print(f"{verdict} Upload {copy.resolve()}")
    if on_colab:
        importlib.import_module("google.colab.files").download(str(copy))


def _read(path: Path, content: bytes | None) -> tuple[bytes, list[Cell]]:
    try:
        content = content or path.read_bytes()
        return content, read_cells(content)
    except (OSError, LabError) as error:
        cause = getattr(error, "strerror", None) or error
        raise LabError(f"Cannot read {path}: {cause}.") from None


def _without_old_advice(content: bytes, cells: list[Cell]) -> bytes:
    """The saved file has what hand-in said before the save, which is no longer true."""
    refused = [
        place
        for place, cell in enumerate(cells)
        if calls_hand_in(cell)
        and any("error" in o or re.search("✗|Ctrl", o.get("text/plain", "")) for o in cell.outputs)
    ]
    if not refused or "cells" not in (notebook := json.loads(content)):
        return content
    for place in refused:
        notebook["cells"][place]["outputs"] = []
    return json.dumps(notebook, indent=1).encode()


def _lab_name(cells: list[Cell], path: Path) -> str:
    stated = re.search(r'hand_in\(.*lab="([\w-]+)"', "\n".join(cell.source for cell in cells))
    return stated[1] if stated else path.stem.split("_")[0]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m w2vlab.handin", description="Check a saved assignment, and copy it."
    )
    parser.add_argument("notebook")
    parser.add_argument("student_id")
    parser.add_argument("--anyway", action="store_true", help="copy unfinished work too")
    arguments = parser.parse_args()
    # A Windows console may have no ✓.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        hand_in(arguments.student_id, notebook=arguments.notebook, anyway=arguments.anyway)
    except LabError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
