"""A course.toml of formats 1 to 3 names no package, as there was only the pack's own lab."""

from typing import Any

from autograder.places import PACKS_PACKAGE

_ITS_PARTS = {"model", "curve", "neighbors", "report"}  # every such file has all four


def package_of(tables: dict[str, Any]) -> Any:
    """One part may be mistyped. The pack's own settings then name that mistake."""
    match tables:
        case {"lab": {"package": package}}:
            return package
        case {"points": dict(points)} if len(_ITS_PARTS - points.keys()) <= 1:
            return PACKS_PACKAGE
    return ""
