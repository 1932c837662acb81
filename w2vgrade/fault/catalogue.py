"""The right classes and their faults, read from classes.toml. Staff only."""

import functools
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path

from labcheck import LabError

_START = """\
class Faulty(nn.Module):
    def __init__(self, vocabulary_size, embed_size):
        super().__init__()
        self.embedding = nn.Parameter(0.5 * torch.randn(vocabulary_size, embed_size))
        self.output = nn.Parameter(0.5 * torch.randn(vocabulary_size, embed_size))

"""


@dataclass(frozen=True)
class Fault:
    name: str
    method: str
    right: str
    wrong: str
    methods: str

    def __post_init__(self) -> None:
        if self.methods.count(self.right) != 1:
            raise LabError(f"classes.toml: {self.right!r} must be in its class exactly once.")

    @property
    def right_class(self) -> str:
        return _START + textwrap.indent(self.methods, "    ")

    @property
    def faulty_class(self) -> str:
        return _START + textwrap.indent(self.methods.replace(self.right, self.wrong), "    ")


@functools.cache
def faults() -> list[Fault]:
    text = Path(__file__).with_name("classes.toml").read_text(encoding="utf-8")
    return [Fault(**entry) for entry in tomllib.loads(text)["fault"]]
