"""What is taken from a notebook to be run."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Program:
    """A student's statements, which end with `name` defined."""

    name: str = ""
    statements: list[str] = field(default_factory=list)
    # Globals that the probe sets, in place of the notebook's values.
    settings: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # the student's own modules
    cell: int = 0
    blank: bool = False
    as_written: bool = False  # the whole notebook, to be run once and with its own sizes
