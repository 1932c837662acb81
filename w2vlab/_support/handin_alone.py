"""Try the class as the grader will meet it: in a new process, with no file but the notebook."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import labcheck
import w2vlab
from labcheck.notebook.program import Program

_SECONDS = 180
_VERDICT = "verdict.txt"
_PACKAGES = [Path(package.__path__[0]).resolve() for package in (labcheck, w2vlab)]
# The student's own modules lie beside our packages, so that folder is on the path only for a moment.
_START = """
import sys
sys.path[:0] = sys.argv[2:]
import labcheck, w2vlab
del sys.path[:2]
from w2vlab._support.handin_alone import main
main()
"""


def fault_alone(programs: list[Program], folder: Path) -> str:
    """What goes wrong with the first program, unless one of them passes. `folder` is kept shut."""
    return _fault_of(json.dumps(list(map(asdict, programs))), folder.resolve())


@functools.lru_cache(8)
def _fault_of(programs: str, folder: Path) -> str:
    places = [str(folder), *(str(package.parent) for package in _PACKAGES)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        try:
            done = subprocess.run(
                [sys.executable, "-c", _START, *places],
                input=programs.encode(),
                cwd=empty,
                env=os.environ | {"W2VLAB_CORPUS": "sample"},
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"It was not done after {_SECONDS} seconds."
        if (verdict := Path(empty, _VERDICT)).exists():
            return verdict.read_text("utf-8")
        return f"Python stopped: {done.stderr.decode(errors='replace')[-300:]}"


def main() -> None:
    programs, verdict = [Program(**one) for one in json.load(sys.stdin)], Path(_VERDICT).resolve()
    _shut(Path(sys.argv[1]))
    faults = []
    for program in programs:
        faults.append(_first_fault(program))
        if not faults[-1]:
            break
    verdict.write_text(faults[-1] and faults[0], "utf-8", "replace")
    os._exit(0)  # the student's threads must not keep us waiting


def _shut(folder: Path) -> None:
    """Nothing in the notebook's folder can be opened, but Python itself. Nor can the network."""
    installed = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    allowed = [p.resolve() for p in (*_PACKAGES, *installed, Path(sys.base_prefix), Path())]

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect":
            raise OSError("the grader has no network")
        if event == "open" and not isinstance(arguments[0], int):
            path = Path(os.fsdecode(arguments[0])).resolve()
            if path.is_relative_to(folder) and not any(map(path.is_relative_to, allowed)):
                raise FileNotFoundError(f"{path.name} is not a part of the notebook")

    sys.addaudithook(refuse)


def _first_fault(program: Program) -> str:
    from labcheck.failures import failure_of
    from labcheck.notebook.shell import Shell
    from w2vlab.selfcheck.build import settings
    from w2vlab.selfcheck.gpu import gpu_on_cpu_for
    from w2vlab.selfcheck.judge import judge_model
    from w2vlab.selfcheck.model_class import HANDOUT_IMPORTS
    from w2vlab.selfcheck.probe import observe_model
    from w2vlab.selfcheck.problem import small_problem
    from w2vlab.selfcheck.spellings import setting_named

    for name, text in program.files.items():
        if (path := Path(name).resolve()).is_relative_to(Path().resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
    values, errors, shell = settings(small_problem(0)), [], Shell.started()
    pinned = {name: values[str(setting_named(name))] for name in program.settings}
    names: dict[str, Any] = {"__name__": "__main__"}
    with gpu_on_cpu_for([*program.statements, *program.files.values()]):
        for source in [HANDOUT_IMPORTS, *program.statements]:
            try:
                shell.execute(source, names)
            except BaseException as error:
                errors.append(failure_of(error).error)
            names.update(pinned)
        if not isinstance(model_class := names.get(program.name), type):
            return [*errors, f"There is no class {program.name}."][0]
        checks = judge_model(observe_model(model_class, 0), 0)
    faults = [fault.text for check in checks for fault in check.faults]
    return [*errors, *faults][0] if faults else ""
