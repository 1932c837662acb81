"""What a second opinion runs: the notebook's statements in their own order."""

from labcheck.notebook.statements import DEFINITIONS, IMPORTS, Statement


def until_used(
    statements: list[Statement], name: str, picked: list[str], cell: int
) -> list[Statement]:
    """All up to the first use of the version of `name` in that cell, once it is complete."""
    definers = [s for s in statements if s.cell == cell and s.source in picked]
    target = next((s for s in reversed(definers) if s.binds & {name, "*"}), statements[-1])
    uses = [
        s.place for s in statements if name in s.needs_now and not isinstance(s.node, DEFINITIONS)
    ]
    # A layer that is written again after the last use was only an experiment.
    first_places = {s.source: s.place for s in reversed(statements[: max(uses, default=0)])}
    needed = [first_places[source] for source in picked if source in first_places]
    complete = max([target.place, *needed, *(s.place for s in statements if name in s.patches)])
    end = min((place for place in uses if place > complete), default=len(statements))
    return [s for s in statements[:end] if s.place <= target.place or name not in s.binds]


def stands_alone(statements: list[Statement], name: str, picked: list[str]) -> bool:
    """Whether the picked statements only import and define, and nothing else touches their names."""
    sources = set(picked)
    own = [s for s in statements if s.source in sources]
    names = {known for s in own for known in s.binds | s.needs_now | s.needs_later}
    bound = {known for s in own for known in s.binds} - {name}
    return all(isinstance(s.node, (*DEFINITIONS, *IMPORTS)) for s in own) and not any(
        s.patches & names or s.binds & {*bound, "*"} for s in statements if s.source not in sources
    )
