"""Students' saved outputs, reduced to plain text and checked pictures before a browser sees them."""

import base64
import re
from typing import Any

MAX_TEXT, MAX_PICTURES = 5_000, 12
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8",
    "image/gif": rb"GIF8",
    "image/webp": rb"(?s)RIFF....WEBP",
}


def checked_picture(encoded: str) -> tuple[str, str] | None:
    """Its type and clean base 64, if it really is a picture that every browser shows."""
    try:
        content = base64.b64decode(encoded)
    except ValueError:
        return None
    kinds = (kind for kind, signature in _SIGNATURES.items() if re.match(signature, content))
    return next(((kind, base64.b64encode(content).decode()) for kind in kinds), None)


def picture(output: dict[str, Any]) -> tuple[str, str] | None:
    return next(filter(None, (checked_picture(output.get(kind, "")) for kind in _SIGNATURES)), None)


def as_last_shown(text: str) -> str:
    """Without colours, and with only the last state of a line that a progress bar drew again."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", "\n".join(lines))


def printed_text(output: dict[str, Any]) -> str:
    text = as_last_shown(output.get("text/plain") or output.get("error", ""))
    return (
        text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT // 2]}\n…\n{text[-MAX_TEXT // 2 :]}"
    )
