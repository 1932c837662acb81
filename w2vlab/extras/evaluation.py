"""Score word vectors on three public test sets.

Analogy questions: Mikolov, Chen, Corrado and Dean (2013). WordSim-353: Finkelstein and others
(2002). SimLex-999: Hill, Reichart and Korhonen (2015).
"""

from dataclasses import dataclass

import numpy as np

from w2vlab.files import packaged_text
from w2vlab.vectors import WordVectors

SIMILARITY_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}


@dataclass(frozen=True)
class AnalogyScore:
    kind: str
    questions: int
    asked: int  # questions whose four words all have a vector
    right: int

    @property
    def syntactic(self) -> bool:
        return self.kind.startswith("gram")

    @property
    def accuracy(self) -> float:
        return self.right / self.asked if self.asked else float("nan")

    @property
    def coverage(self) -> float:
        return self.asked / self.questions


def _lines(file_name: str) -> list[str]:
    return packaged_text(file_name).lower().splitlines()


def analogy_questions() -> dict[str, list[list[str]]]:
    """For each of the 14 kinds, its questions: a is to b as c is to d."""
    kinds: dict[str, list[list[str]]] = {}
    for line in _lines("questions-words.txt"):
        if line.startswith(":"):
            questions = kinds[line[1:].strip()] = []
        else:
            questions.append(line.split())
    return kinds


def score_analogies(vectors: WordVectors, most_frequent: int = 30_000) -> list[AnalogyScore]:
    """For each kind, how often d is the word nearest to b - a + c, among the frequent words."""
    row_of = {word: row for row, word in enumerate(vectors.words[1 : most_frequent + 1])}
    unit = vectors.unit(slice(1, most_frequent + 1))
    scores = []
    for kind, questions in analogy_questions().items():
        asked = [[row_of[w] for w in words] for words in questions if row_of.keys() >= {*words}]
        right = 0
        for start in range(0, len(asked), 256):
            rows = np.array(asked[start : start + 256])
            cosines = (unit[rows[:, 1]] - unit[rows[:, 0]] + unit[rows[:, 2]]) @ unit.T
            np.put_along_axis(cosines, rows[:, :3], -np.inf, axis=1)
            right += int((cosines.argmax(1) == rows[:, 3]).sum())
        scores.append(AnalogyScore(kind, len(questions), len(asked), right))
    return scores


def overall(scores: list[AnalogyScore], kind: str = "all") -> AnalogyScore:
    """Several kinds added up."""
    totals = np.sum([(score.questions, score.asked, score.right) for score in scores], axis=0)
    return AnalogyScore(kind, *totals.tolist())


def score_similarity(vectors: WordVectors, name: str) -> tuple[float, float]:
    """Spearman's rho between cosines and people's ratings, and the share of pairs covered."""
    from scipy.stats import spearmanr

    pairs = [line.split("\t") for line in _lines(SIMILARITY_SETS[name]) if not line.startswith("#")]
    known = [
        (vectors.similarity(first, second), float(rating))
        for first, second, rating in pairs
        if first in vectors and second in vectors
    ]
    rho = spearmanr(known).statistic if len(known) > 2 else float("nan")
    return float(rho), len(known) / len(pairs)
