"""The released argparse forms of the commands, made from today's."""

import argparse
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from typer.main import get_command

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
        for one in get_command(cli._app).commands[name].params:  # type: ignore[attr-defined]
            kind = Path if one.type.name == "path" else one.type
            extra: Any = (
                {"action": "append"} if one.multiple else {} if one.required else {"nargs": "?"}
            )
            command.add_argument(one.opts[0], type=kind, default=one.default, **extra)
    return parser
