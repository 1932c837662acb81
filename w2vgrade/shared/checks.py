"""What the optional tasks' checks share. The self-checks and the grader both run this file."""

import json
from importlib import resources
from typing import Any

from labcheck.compared.values import Tolerance

TOLERANCE = Tolerance(relative=3e-4, near_zero=1e-6)  # for answers in float32


def shipped_key(package: str) -> dict[str, Any]:
    """The self-check's inputs and expected numbers, which the release wrote."""
    return json.loads((resources.files(package) / "key.json").read_text(encoding="utf-8"))
