"""Each part's items as they stand: those of its guide or its checks, with what TAs have changed."""

import json
from dataclasses import replace

from autograder.core.decisions import Decisions, Kind, Matter
from autograder.core.rubric import Item
from autograder.core.rules import Rules
from autograder.notebook.guides import items_in
from autograder.notebook.parts import Part

ADDED = "+"  # how the id of a TA's own item begins


def item_matter(column: str, item_id: str) -> Matter:
    return Matter(Kind.ITEM, part=f"{column} {item_id}")


def stored_item(share: float, text: str) -> str:
    """With its share of the part's points, so that those can change. An empty text removes it."""
    return json.dumps([round(share, 8), text], ensure_ascii=False)


def read_item(stored: str) -> tuple[float, str]:
    share, text = json.loads(stored)
    return share, text


class Rubrics:
    def __init__(self, rules: Rules, decisions: Decisions) -> None:
        self._rules, self._decisions = rules, decisions
        self._items: dict[Part, list[Item]] = {}
        changed = [matter for matter in decisions.matters() if matter.kind is Kind.ITEM]
        # In the order of their making, so that an item keeps its key.
        self._changed = sorted(changed, key=lambda m: min(one.order for one in decisions.on(m)))
        self.disputed = {matter.part for matter in changed if decisions.dispute(matter)}

    def items(self, part: Part) -> list[Item]:
        if part not in self._items:
            self._items[part] = self._gather(part)
        return self._items[part]

    def _gather(self, part: Part) -> list[Item]:
        most = self._rules.points[part.column]
        listed = self._rules.checks.get(part.column) or items_in(part.guide, most)
        items = {item.id: item for item in listed}
        for matter in self._changed:
            column, _, key = matter.part.partition(" ")
            if column == part.column and (key in items or key.startswith(ADDED)):
                share, text = read_item(self._decisions.value(matter))
                # Beside a guide's own items, an added one is a slip or a partial result.
                expected = share > 0 and (not listed or not key.startswith(ADDED))
                old = items.get(key, Item(key, 0, ""))
                items[key] = replace(old, points=share * most, text=text, expected=expected)
        return [item for item in items.values() if item.text]
