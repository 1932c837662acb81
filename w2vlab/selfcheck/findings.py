"""What a judge tells a student."""

from typing import Self


class Finding(str):
    """A sentence of advice. `kind` is the same for every student with this fault."""

    kind: str

    def __new__(cls, text: str, kind: str = "") -> Self:
        finding = super().__new__(cls, text)
        finding.kind = kind or getattr(text, "kind", text)
        return finding
