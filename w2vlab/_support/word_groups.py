"""Groups of English words that fit in the same places, for colouring maps and scoring vectors.

The groups are model-labelled: an AI model wrote them, and they are no public test set.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from w2vlab._support.printing import say

if TYPE_CHECKING:
    from w2vlab.vectors import WordVectors

_GRAMMAR = {
    "numbers": "zero one two three four five six seven eight nine ten twelve twenty hundred",
    "letters": "b c d e f g h j k l m n o p r t u v w x y z",
    "helper verbs": "can could will would may might must should shall cannot",
    "be and have": "is are was were be been being has have had having",
    "pronouns": "he she it they we you him them me us himself itself themselves",
    "owners": "his her its their my your our whose",
    "prepositions": "in on at from with into through under over between against within during",
    "linking words": "but although though because while when if since until whereas",
    "amounts": "some many several all most both few various numerous",
}
_TOPICS = {
    "months": "january february march april june july august september october november december",
    "countries": "france germany england spain italy russia china japan india canada australia "
    "britain egypt greece portugal mexico brazil iran turkey pakistan poland sweden israel "
    "austria ireland scotland algeria angola afghanistan albania",
    "peoples": "french german english spanish italian russian chinese japanese indian british "
    "american greek dutch portuguese persian turkish canadian australian irish swedish polish",
    "directions": "north south east west northern southern eastern western northwest northeast "
    "southwest southeast",
    "times": "year years day days month months week weeks hour hours minutes seconds decade decades",
    "order": "first second third fourth fifth sixth seventh eighth tenth",
    "family": "father mother son daughter brother sister wife husband parents uncle cousin sons "
    "daughters brothers",
    "colours": "red blue green yellow black white brown orange purple grey pink",
    "rulers": "king queen emperor prince president governor duke pope minister chancellor",
    "subjects": "physics chemistry biology mathematics philosophy psychology economics sociology "
    "anthropology astronomy linguistics theology",
    "chemicals": "hydrogen oxygen carbon nitrogen sodium potassium iron copper gold silver zinc "
    "aluminium calcium sulfur lithium",
    "animals": "dog cat horse bird fish cow pig sheep lion wolf bear rabbit mouse frog duck",
    "body": "head hand hands eye eyes leg legs arm skin mouth nose teeth neck tail ears",
    "waters": "river rivers lake lakes sea ocean bay gulf coast",
    "units": "km miles metres meters kilometres kilometers feet ft cm mm inches mi",
    "cities": "london paris berlin rome moscow vienna chicago boston tokyo amsterdam athens",
    "forces": "army navy forces troops soldiers fleet infantry cavalry artillery",
    "writings": "book books novel novels poem poems essay essays stories writings",
    "saying": "said wrote stated argued claimed believed suggested noted announced declared",
    "how often": "often usually sometimes generally typically commonly frequently rarely always",
    "comparing": "larger smaller higher lower greater longer shorter faster stronger better",
}
GROUPS = {
    "grammar": {name: words.split() for name, words in _GRAMMAR.items()},
    "topic": {name: words.split() for name, words in _TOPICS.items()},
}
_NEIGHBORS = 3
_FEWEST_GROUPS = 3  # a text in another language still has the single letters
_MOST_NAMED = 20


def known_words(vectors: "WordVectors", words: str | Iterable[str]) -> list[str]:
    """Those of `words` that have a vector. It prints the others, so that none is lost silently."""
    wanted = words.split() if isinstance(words, str) else list(words)
    if skipped := list(dict.fromkeys(word for word in wanted if word not in vectors)):
        more = len(skipped) - _MOST_NAMED
        names = ", ".join(skipped[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
        say(f"Skipped, not in the vocabulary of {vectors.corpus}: {names}.")
    return [word for word in wanted if word in vectors]


def group_score(vectors: "WordVectors", kind: str) -> float:
    """The share of a word's three nearest neighbours that are in its own group, in percent.

    It is the mean over the "grammar" or "topic" groups' words, and NaN if too few have a vector.
    """
    unit, hits = vectors.unit(slice(None)), []
    for ids in _known_groups(vectors, kind):
        cosines = unit[ids] @ unit.T
        cosines[:, 0] = cosines[range(len(ids)), ids] = -np.inf
        nearest = np.argpartition(-cosines, _NEIGHBORS)[:, :_NEIGHBORS]
        hits += np.isin(nearest, ids).mean(1).tolist()
    return 100 * float(np.mean(hits)) if hits else float("nan")


def same_group_cosines(vectors: "WordVectors") -> np.ndarray:
    """The cosine of every two words that share a group."""
    units = [vectors.unit(ids) for kind in GROUPS for ids in _known_groups(vectors, kind)]
    return np.concatenate([[], *((u @ u.T)[np.triu_indices(len(u), 1)] for u in units)])


def _known_groups(vectors: "WordVectors", kind: str) -> list[list[int]]:
    rows = vectors.word_to_id
    known = [[rows[word] for word in group if word in rows] for group in GROUPS[kind].values()]
    large = [ids for ids in known if len(ids) > _NEIGHBORS]
    return large if len(large) >= _FEWEST_GROUPS else []
