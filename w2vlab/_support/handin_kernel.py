"""Find the notebook that is open, and tell whether its file holds what this kernel ran."""

import importlib
import json
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

from labcheck.cells import Cell, read_cells, saved_results, shown_results
from w2vlab import LabError
from w2vlab._support.handin_checks import calls_hand_in, is_work, run_all

SAVE = "Save the notebook (Ctrl+S, or ⌘S on a Mac), then run this cell again."
_JUST_SAVED_SECONDS = 30
_asked_to_save: dict[Path, tuple[int, float]] = {}  # the file's date then, and when we asked


def last_saved_assignment(copy_ending: str) -> Path | None:
    """The newest notebook here that hands in. An editor does not tell the kernel of a new name."""
    # JupyterLab and VS Code each say which file the kernel was started for.
    started_for = getattr(sys.modules["__main__"], "__vsc_ipynb_file__", None)
    folders = {Path.cwd(), Path(started_for or os.environ.get("JPY_SESSION_NAME", "")).parent}
    paths = [path for folder in folders for path in folder.glob("*.ipynb") if path.is_file()]
    # A copy is dated as its original, so the original wins.
    paths.sort(key=lambda path: (path.stat().st_mtime_ns, not path.name.endswith(copy_ending)))
    for path in reversed(paths):
        with suppress(OSError, LabError):
            if any(map(calls_hand_in, read_cells(path.read_bytes()))):
                return path
    return None


def may_be_old(path: Path) -> bool:
    """No editor tells the kernel of an unsaved edit, so only a save just now is proof."""
    path = path.resolve()
    saved, now = path.stat().st_mtime_ns, time.monotonic()
    before, asked_at = _asked_to_save.get(path, (saved, now))
    # A network drive may keep another time. A new date since we asked needs no clock.
    is_answer = saved > before and now - asked_at < _JUST_SAVED_SECONDS
    _asked_to_save[path] = saved, now
    return not is_answer and time.time() - saved / 1e9 > _JUST_SAVED_SECONDS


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
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    return shell.history_manager.input_hist_raw if hasattr(shell, "kernel") else None  # type: ignore[union-attr]


def out_of_step(cells: list[Cell], inputs: list[str]) -> str:
    """What to do about it, if the saved code or results are not those of this kernel."""
    ran = {n: _plain(text) for n, text in enumerate(inputs) if is_work(Cell("code", text))}
    saved = {c.run_number: _plain(c.source) for c in cells if c.run_number and is_work(c)}
    shown, in_file = json.loads(json.dumps(shown_results)), saved_results(cells)
    same_results = all(one in shown for one in in_file) and all(
        one in in_file for one in shown[-1:]
    )
    if not same_results or (ran and max(ran) not in saved):
        return f"the file is older than what you ran. {SAVE} If you did save: {run_all()}"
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
