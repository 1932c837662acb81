"""What came back from a job."""

import functools
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter


@dataclass
class Outcome:
    messages: dict[str, Any] = field(default_factory=dict)  # plain data: the latest of each name
    stopped: str = ""  # why we ended the process, if we did
    timed_out: bool = False  # so a less busy machine might have finished
    dropped: dict[int, str] = field(default_factory=dict)  # why each statement was left out

    def read(self, name: str, kind: Any) -> Any:
        """A message as that type, or None if it never came.

        The student's code could have written it, so this may raise a ValidationError.
        """
        return _reader(kind).validate_python(self.messages[name]) if name in self.messages else None

    @property
    def our_error(self) -> str:
        """The traceback, if the probe itself failed."""
        return str(self.messages.get("our_error", ""))

    @property
    def last_statement(self) -> int | None:
        """Which of the program's statements was running when the job ended."""
        number = self.messages.get("statement")
        return number if type(number) is int else None


@functools.cache
def _reader(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
