"""Each part's items as they stand: those of its guide or its checks, with what TAs have changed."""

from dataclasses import replace

from autograder.core.decisions import Decisions, Kind, Topic
from autograder.core.rubric import Item, read_item
from autograder.core.rules import Rules
from autograder.notebook.guides import items_in
from autograder.notebook.parts import Part

ADDED = "+"  # how the id of a TA's own item begins


def item_topic(column: str, item_id: str) -> Topic:
    return Topic(Kind.ITEM, f"{column} {item_id}")


class Rubrics:
    def __init__(self, rules: Rules, decisions: Decisions) -> None:
        self._rules, self._decisions = rules, decisions
        self._items: dict[Part, list[Item]] = {}
        changed = [topic for topic in decisions.topics("") if topic.kind is Kind.ITEM]
        # In the order of their making, so that an item keeps its key on the keyboard.
        self._changed = sorted(changed, key=lambda topic: decisions.on(topic)[0].order)

    def items(self, part: Part) -> list[Item]:
        if part not in self._items:
            self._items[part] = self._gather(part)
        return self._items[part]

    def is_automatic(self, column: str, item_id: str) -> bool:
        """A check's points come from course.toml alone, so that all who fail it lose the same."""
        return any(item.id == item_id for item in self._rules.checks.get(column, ()))

    def _gather(self, part: Part) -> list[Item]:
        most = self._rules.points[part.column]
        listed = self._rules.checks.get(part.column) or items_in(part.guide, most)
        items = {item.id: item for item in listed}
        for topic in self._changed:
            column, _, key = topic.part.partition(" ")
            if column == part.column and (key in items or key.startswith(ADDED)):
                # In a dispute, an item stays in sight even if one TA has removed it.
                sides = [read_item(one.new) for one in self._decisions.current(topic)]
                share, text = max(reversed(sides), key=lambda side: bool(side[1]))
                if self.is_automatic(column, key):
                    items[key] = replace(items[key], text=text or items[key].text)
                    continue
                # Beside a guide's own items, an added one is a mistake or a partial result.
                expected = share > 0 and (not listed or not key.startswith(ADDED))
                old = items.get(key, Item(key, 0, ""))
                items[key] = replace(old, points=share * most, text=text, expected=expected)
        return [item for item in items.values() if item.text]
