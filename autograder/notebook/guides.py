"""The items of a marking guide: the lines of its mark scheme that start with their points."""

import hashlib
import re

from autograder.core.rubric import Item

_MARKERS = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*$")
_SCHEME = re.compile(r"(?s)BEGIN MARK SCHEME.*?END MARK SCHEME")
_ITEM = re.compile(
    r"(?im)^[-*+] +\** *(?P<size>[-+−]?\d+(?:[.,]\d+)?) *(?P<unit>%|(?:points?|pts?|marks?)\b)"
    r"[*:.]* +(?P<text>.+(?:\n +\S.*)*)\n?"
)
_SECTION = re.compile(r"(.+?) See (lesson .+?)\.?")


def items_in(guide: str, most: float) -> list[Item]:
    """An item is known by its sentence, so that the list can be added to and put in another order."""
    items: dict[str, Item] = {}
    for found in (one for scheme in _SCHEME.findall(guide) for one in _ITEM.finditer(scheme)):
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
    return _MARKERS.sub("", _SCHEME.sub(lambda scheme: _ITEM.sub("", scheme[0]), guide)).strip()
