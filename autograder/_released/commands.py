"""The released argparse forms of the commands, made from today's."""

import argparse
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import get_args, get_type_hints

from autograder import cli

Arguments = argparse.Namespace


def _taking_arguments(run: Callable[..., None]) -> Callable[[Arguments], None]:
    names = inspect.signature(run).parameters
    return lambda arguments: run(**{k: v for k, v in vars(arguments).items() if k in names})


_NAMES = "start lab handin train grade formgrader release reference site demo".split()  # noqa: SIM905
_RUNS = {name: _taking_arguments(getattr(cli, f"_{name}")) for name in _NAMES}
start, lab, handin, train, grade, formgrader, release, reference, site, demo = _RUNS.values()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="w2vlab")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, run in _RUNS.items():
        command = commands.add_parser(name)
        command.set_defaults(run=run)
        function = getattr(cli, f"_{name}")
        for key, one in inspect.signature(function).parameters.items():
            if (hint := get_type_hints(function)[key]) is bool:
                continue  # no released command had a switch
            kind = next((kind for kind in (Path, int) if kind in (hint, *get_args(hint))), str)
            placed = key in ("folder", "notebook", "student_id", "submissions")
            required = one.default is one.empty
            command.add_argument(
                key if placed else f"--{key}",
                type=kind,
                default=None if required else one.default,
                nargs="?" if placed and not required else None,
                action="append" if key == "jupyter" else "store",
            )
    return parser
