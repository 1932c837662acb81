"""Students' saved outputs, reduced to plain text and checked pictures before a browser sees them."""

import base64
import binascii
import re
from typing import Any

MAX_TEXT, MAX_PICTURES = 5_000, 12
_SIGNATURES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8"}


def picture(output: dict[str, Any]) -> tuple[str, str] | None:
    """The output's picture as a type and clean base 64, if it really is one."""
    for kind, signature in _SIGNATURES.items():
        try:
            content = base64.b64decode(output.get(kind, ""))
        except (binascii.Error, ValueError):
            continue
        if content.startswith(signature):
            return kind, base64.b64encode(content).decode()
    return None


def as_last_shown(text: str) -> str:
    """Without colours, and with only the last state of a line that a progress bar drew again."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", "\n".join(lines))


def printed_text(output: dict[str, Any]) -> str:
    text = as_last_shown(output.get("text/plain") or output.get("error", ""))
    return (
        text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT // 2]}\n…\n{text[-MAX_TEXT // 2 :]}"
    )
