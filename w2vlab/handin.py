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
import time
from pathlib import Path

from labcheck.cells import Cell, read_cells, shown_results
from labcheck.checks import print_checks
from labcheck.ids import StudentId
from w2vlab import LabError
from w2vlab._support import handin_kernel as kernel
from w2vlab._support.handin_checks import calls_hand_in, readiness, report_forecast, run_all
from w2vlab.selfcheck.student import current_student


def hand_in(
    student_id: str,
    lab: str | None = None,
    notebook: str | Path | None = None,
    anyway: bool = False,
) -> None:
    """Check the saved notebook, and write <lab>_<student_id>.ipynb if it is ready.

    With `anyway=True`, unfinished work is copied too.
    """
    if not isinstance(student_id, str) and current_student() is None:
        raise LabError('A student id is letters and digits between quotes, such as "111000001".')
    if not (student_id := StudentId.typed(student_id).text):
        where = "between the quotes" if current_student() is None else "at the top"
        print(f"Not ready: your student id is empty. Type it {where}. {run_all()}")
        return
    in_name = "_".join(StudentId(student_id).members)
    on_colab = "google.colab" in sys.modules and notebook is None
    if on_colab:
        path, content = Path(f"{lab}.ipynb"), kernel.colab_notebook()
    elif found := notebook or kernel.last_saved_assignment(f"_{in_name}.ipynb"):
        path, content = Path(found), None
    else:
        print(f"✗ Saved: there is no saved assignment in {Path.cwd()}. {kernel.SAVE}")
        return
    content, cells = _read(path, content)
    copy = path.with_name(f"{lab or _lab_name(cells, path)}_{in_name}.ipynb")

    inputs = kernel.code_that_ran()
    # A kernel that has shown no result is not the kernel of the notebook that it names.
    if inputs is not None and (notebook is None or shown_results):
        # Run All ends here, before the student can have saved, so this is advice and no error.
        is_old = not on_colab and kernel.may_be_old(path)
        unsaved = f"the file was last saved at {_saved_at(path)}. {kernel.SAVE}" if is_old else ""
        if problem := kernel.out_of_step(cells, inputs) or unsaved:
            print(f"✗ Saved: {problem}{_outdated(copy, path)}")
            return
        print("✓ Saved" + ("" if on_colab else f" as {path.name} at {_saved_at(path)}"))
    checks = readiness(cells, student_id, path.parent)
    is_ready = all(check.passed for check in checks)
    print_checks(checks)
    print(report_forecast(cells))
    if not (is_ready or anyway):
        how = "add anyway=True to hand_in(...)" if inputs is not None else "add --anyway"
        raise LabError(
            f"No copy was written. Mend each ✗. To hand in unfinished work, {how}."
            + _outdated(copy, path)
        )
    if on_colab or copy.name != path.name:
        content = _without_old_refusals(content, cells)
    _write_without_loss(copy, content, None if on_colab else path)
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


def _without_old_refusals(content: bytes, cells: list[Cell]) -> bytes:
    """The saved file has what hand-in said last time, which is no longer true."""
    refused = [
        place
        for place, cell in enumerate(cells)
        if calls_hand_in(cell)
        and any("error" in o or "✗" in o.get("text/plain", "") for o in cell.outputs)
    ]
    if not refused or "cells" not in (notebook := json.loads(content)):
        return content
    for place in refused:
        notebook["cells"][place]["outputs"] = []
    return json.dumps(notebook, indent=1).encode()


def _saved_at(path: Path) -> str:
    return time.strftime("%H:%M:%S", time.localtime(path.stat().st_mtime))


def _outdated(copy: Path, path: Path) -> str:
    if copy.exists() and copy.name != path.name:
        return f"\n{copy.name} is from an earlier hand-in, without your later changes."
    return ""


def _lab_name(cells: list[Cell], path: Path) -> str:
    stated = re.search(r'hand_in\(.*lab="([\w-]+)"', "\n".join(cell.source for cell in cells))
    return stated[1] if stated else path.stem.split("_")[0]


def _write_without_loss(copy: Path, content: bytes, original: Path | None) -> None:
    if copy.exists():
        if copy.read_bytes() == content:
            return
        names = (copy.with_suffix(f".earlier-{number}.ipynb") for number in itertools.count(1))
        kept = copy.rename(next(name for name in names if not name.exists()))
        print(f"  Your earlier copy is kept as {kept.name}")
    copy.write_bytes(content)
    if original:
        os.utime(copy, ns=(time.time_ns(), original.stat().st_mtime_ns))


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
