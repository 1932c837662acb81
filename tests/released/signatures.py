"""The public names of a copy of the pack. Run it in a released checkout to list that release's."""

import ast
import importlib
import inspect
import json
from pathlib import Path


def parameters(thing):
    """Each parameter as it is called: its name, with * if keyword-only and = if optional."""
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": "*,"}
    return [stars.get(p.kind.name, "") + p.name + "=" * (p.default is not p.empty) for p in found]


def _defined(body):
    for node in body:
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        names = [n.id for t in targets if t for n in ast.walk(t) if isinstance(n, ast.Name)]
        if isinstance(node, ast.ClassDef):
            methods = [child for child in node.body if isinstance(child, ast.FunctionDef)]
            names = [node.name, *(f"{node.name}.{method.name}" for method in methods)]
        elif isinstance(node, ast.FunctionDef):
            names = [node.name]
        yield from (name for name in names if "._" not in f".{name}")


def lookup(module, dotted):
    thing = importlib.import_module(module)
    for name in dotted.split("."):
        thing = getattr(thing, name)
    return thing


if __name__ == "__main__":
    lines = []
    for path in sorted([*Path("w2vlab").rglob("*.py"), *Path("autograder").rglob("*.py")]):
        module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        for name in _defined(ast.parse(path.read_text(encoding="utf-8")).body):
            lines.append(json.dumps([module, name, parameters(lookup(module, name))]))
    print("\n".join(lines))
