"""The lecture was in TensorFlow, so some answers are. They get that cause named, and a TA."""

import ast

from autograder.core.reasons import Cause, Concern
from labcheck.checks import Finding
from labcheck.notebook.answers import Notebook
from labcheck.notebook.statements import IMPORTS, Statement

_TENSORFLOW = {"tensorflow", "keras", "tf_keras"}
NEEDS_PYTORCH = Finding(
    "tensorflow", "Your answer uses TensorFlow. This lab needs PyTorch: subclass torch.nn.Module."
)
IN_TENSORFLOW = Cause("tensorflow", Concern.CANNOT_RUN, "a TensorFlow answer; PyTorch is needed")
TENSORFLOW_ELSEWHERE = Cause(
    "tensorflow_elsewhere",
    Concern.CANNOT_RUN,
    "the class is not written, but other cells use TensorFlow",
)


def is_tensorflow(notebook: Notebook, statements: list[Statement]) -> bool:
    """Whether a class in these statements derives from TensorFlow, or has no base and uses it."""
    names = _tensorflow_names(notebook)
    return any(
        names & (statement.needs_now if statement.node.bases else statement.needs_later)
        for statement in statements
        if isinstance(statement.node, ast.ClassDef)
    )


def uses_tensorflow(notebook: Notebook) -> bool:
    names = _tensorflow_names(notebook)
    return any(names & (s.needs_now | s.needs_later) for s in notebook.statements)


def _tensorflow_names(notebook: Notebook) -> set[str]:
    names = {"tf", *_TENSORFLOW}
    for statement in notebook.statements:
        if isinstance(node := statement.node, IMPORTS):
            module = getattr(node, "module", None) or node.names[0].name
            is_theirs = module.partition(".")[0] in _TENSORFLOW
            names = names | statement.binds if is_theirs else names - statement.binds
    return names
