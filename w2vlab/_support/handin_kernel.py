"""Find the notebook that is open, and tell whether its file holds what this kernel ran."""

import importlib
import json
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from labcheck.cells import Cell, read_cells, saved_results, shown_results
from w2vlab import LabError
from w2vlab._support.handin_checks import calls_hand_in, is_work, run_all

SAVE = "Save the notebook now: press Ctrl+S, or ⌘S on a Mac."
# Where nobody can type, as under nbconvert, nobody will save either.
WAIT_SECONDS, UNATTENDED_SECONDS = 600.0, 3.0


def next_save(notebook: Path | None, inputs: list[str]) -> tuple[Path, bytes] | None:
    """Ask for a save, and wait for it. No editor tells the kernel of an edit, or of a new name."""
    seen = _dates(notebook)
    kernel = getattr(_shell(), "kernel", None)
    seconds = WAIT_SECONDS if getattr(kernel, "_allow_stdin", True) else UNATTENDED_SECONDS
    print(f"{SAVE} Hand-in waits for that.", flush=True)
    end, older = time.monotonic() + seconds, None
    while time.monotonic() < end:
        time.sleep(0.1)
        before, seen = seen, _dates(notebook)
        for path in (path for path in seen if seen[path] != before.get(path)):
            with suppress(OSError, LabError):  # it may be half written
                cells = read_cells(content := path.read_bytes())
                if notebook or any(map(calls_hand_in, cells)):
                    # An autosave may have been under way when we asked. The next save cannot be.
                    if older == path or not is_older(cells, inputs):
                        return path, content
                    older = path
                    print(f"{path.name} is older than what you ran. Save once more.", flush=True)
    return None


def _dates(notebook: Path | None) -> dict[Path, tuple[int, int]]:
    # JupyterLab and VS Code each say which file the kernel was started for.
    started_for = getattr(sys.modules["__main__"], "__vsc_ipynb_file__", None)
    folders = {Path.cwd(), Path(started_for or os.environ.get("JPY_SESSION_NAME", "")).parent}
    dates = {}
    for path in [notebook] if notebook else (p for f in folders for p in f.glob("[!.]*.ipynb")):
        with suppress(OSError):
            dates[path.resolve()] = path.stat().st_mtime_ns, path.stat().st_size
    return dates


def colab_notebook() -> bytes:
    # VS Code can use Colab's kernel, and then never answers what is asked of Colab's page.
    output = sys.modules.get("google.colab.output")
    in_vs_code = hasattr(sys.modules["__main__"], "__vsc_ipynb_file__")
    if in_vs_code or (output and not output.eval_js("1", timeout_sec=5)):
        raise LabError(
            "Colab's page does not answer. If you are in VS Code, your file is not on this computer. "
            "Save it, and run this in a terminal in the lab's folder: "
            "python -m w2vlab.handin NOTEBOOK STUDENT_ID"
        )
    colab = importlib.import_module("google.colab._message")
    answer = colab.blocking_request("get_ipynb", timeout_sec=60)
    if not answer or "ipynb" not in answer:
        raise LabError(
            "Colab did not send the notebook. Keep this tab open and run this cell again, or "
            "choose File → Download → Download .ipynb."
        )
    return json.dumps(answer["ipynb"]).encode()


def code_that_ran() -> list[str] | None:
    """Each input of this kernel, at the place of its run number. None outside a kernel."""
    return _shell().history_manager.input_hist_raw if hasattr(_shell(), "kernel") else None


def _shell() -> Any:
    return "IPython" in sys.modules and sys.modules["IPython"].get_ipython()


def is_older(cells: list[Cell], inputs: list[str]) -> bool:
    """Whether the file lacks this kernel's last cell or last result, or has another kernel's."""
    shown, in_file = json.loads(json.dumps(shown_results)), saved_results(cells)
    return any(one not in shown for one in in_file) or not (
        all(one in in_file for one in shown[-1:])
        and set(list(_ran(inputs))[-1:]) <= {cell.run_number for cell in cells}
    )


def _ran(inputs: list[str]) -> dict[int, str]:
    return {n: _plain(text) for n, text in enumerate(inputs) if is_work(Cell("code", text))}


def out_of_step(cells: list[Cell], inputs: list[str]) -> str:
    """What to do about it, if the saved code or results are not those of this kernel."""
    ran = _ran(inputs)
    saved = {c.run_number: _plain(c.source) for c in cells if c.run_number and is_work(c)}
    if is_older(cells, inputs):
        return f"the file does not have all that you ran. {run_all()}"
    for number, source in saved.items():
        if ran.get(number) != source:
            first_line = source.splitlines()[0][:60]
            return f"cell [{number}] ({first_line}) is not the code that last ran. {run_all()}"
    # A cell that was changed or deleted may have left something that the others rely on.
    if gone := [source for source in ran.values() if source not in saved.values()]:
        return f"{_what_changed(gone[-1], list(saved.values()))} {run_all()}"
    return ""


def _what_changed(old: str, saved: list[str]) -> str:
    if re.search(r"(?m)^student_id\s*=", old):
        return "you changed your student id after this kernel had used the old one."
    for kind, name in re.findall(r"(?m)^(class|def) (\w+)", old):
        if any(re.search(rf"(?m)^{kind} {name}\b", source) for source in saved):
            return f"you changed {name} after this kernel had used its old version."
    return f"code has run that is no longer in the notebook ({old.splitlines()[0][:60]})."


def _plain(source: str) -> str:
    return "\n".join(line.rstrip() for line in source.strip().splitlines())
