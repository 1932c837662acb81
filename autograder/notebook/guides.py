"""The items of a marking guide: the list under `### ITEMS`. Students read those, and nothing else."""

import hashlib
import re

from autograder.core.rubric import Item

_MARKERS = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*$")
_LIST = re.compile(r"(?m)^[#= ]*ITEMS[= ]*\n(?:(?:[-*+ ] .*| *)\n)*")
_ITEM = re.compile(
    r"(?im)^[-*+] +\** *(?P<size>[-+−]?\d+(?:[.,]\d+)?) *(?P<unit>%|(?:points?|pts?|marks?)\b)"
    r"[*:.]* +(?P<text>.+(?:\n +\S.*)*)\n?"
)
_SECTION = re.compile(r"(.+?) See (lesson .+?)\.?")


def items_in(guide: str, most: float) -> list[Item]:
    """An item is known by its sentence, so that the list can be added to and put in another order."""
    items: dict[str, Item] = {}
    for found in (one for scheme in _LIST.findall(guide) for one in _ITEM.finditer(scheme)):
        size = float(found["size"].replace("−", "-").replace(",", "."))
        text, section = " ".join(found["text"].split()), ""
        if parted := _SECTION.fullmatch(text):
            text, section = parted.groups()
        key = hashlib.sha256(text.encode()).hexdigest()[:8]
        while key in items:
            key += "x"
        points = size * most / 100 if found["unit"] == "%" else size
        items[key] = Item(key, points, text, section, expected=points > 0)
    return list(items.values())


def notes_in(guide: str) -> str:
    """The rest of it, which only staff see: the model answer, and any advice."""
    return _MARKERS.sub("", _LIST.sub(_without_items, guide)).strip()


def _without_items(found: re.Match[str]) -> str:
    return _ITEM.sub("", found[0].partition("\n")[2])
