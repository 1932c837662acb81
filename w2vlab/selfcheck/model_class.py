"""What counts as the student's Word2Vec class, for hand-in and for the grader."""

import ast

from labcheck.notebook.picking import Wanted
from labcheck.notebook.statements import Statement
from w2vlab.selfcheck.spellings import setting_named

CLASS_NAME = "Word2Vec"
# For notebooks whose first cells were deleted.
HANDOUT_IMPORTS = """
import math, random, numpy as np, torch, torch.nn.functional as F, w2vlab
from torch import nn
from w2vlab.noise import draw_noise, noise_distribution
"""
_HANDOUT_NAMES = "math random np torch F nn w2vlab draw_noise noise_distribution"
_OTHER_TASKS = {"CBOW", "Faulty", "Mended"}


def _is_setting(name: str, binder: Statement | None) -> bool:
    value = getattr(binder.node, "value", None) if binder else None
    # `count = 0` is the student's own, not the lecture's list of word counts.
    return bool(setting_named(name)) and not (name == "count" and isinstance(value, ast.Constant))


def _is_model_like(node: ast.AST) -> bool:
    """A class of another name whose forward takes two inputs, as the stub's does."""
    return (
        isinstance(node, ast.ClassDef)
        and node.name not in _OTHER_TASKS
        and any(
            isinstance(child, ast.FunctionDef)
            and child.name in ("forward", "call")
            and len(child.args.args) - len(child.args.defaults) == 3
            for child in node.body
        )
    )


MODEL = Wanted(
    CLASS_NAME,
    "model",
    provided=frozenset(_HANDOUT_NAMES.split()),
    is_setting=_is_setting,
    looks_alike=_is_model_like,
)
