"""What {{corpus}}, {{steps}} and the other placeholders about training stand for."""

from dataclasses import asdict

from autograder.core.term import Term
from w2vgrade.shared.curves import corpus_bands, follows_lecture, recipe_on
from w2vgrade.shared.reference import Reference
from w2vgrade.shared.settings import CORPUS_FOLDER, Training


def training_values(term: Term) -> dict[str, str]:
    training, bands = Training.of(term), corpus_bands(term)
    corpus = training.corpus_name
    recipe = asdict(recipe_on(term, corpus))
    first, last = _ends(bands[corpus]) if corpus in bands else ("?", "?")
    return {
        "corpus": _spoken(corpus),
        "corpus_setting": f"{CORPUS_FOLDER}/{corpus}" if training.corpus_file else corpus,
        **{name: f"{value:,}" for name, value in recipe.items() if name != "shuffle"},
        "first_loss": first,
        "last_loss": last,
        "expected_curve": _expected_curve(training, bands),
    }


def _expected_curve(training: Training, bands: dict[str, Reference]) -> str:
    sentences = []
    for corpus in filter(bands.get, dict.fromkeys([training.corpus_name, "sample"])):
        first, last = _ends(bands[corpus])
        sentences.append(
            f"On {_spoken(corpus)}, the curve should start near {first} and end near {last}, "
            f"after {bands[corpus].steps[-1]:,} steps."
        )
        if corpus == "text8" and follows_lecture(training):
            sentences.append("Add `published=True` to see the lecture's curve behind yours.")
    return "\n".join(sentences)


def _ends(band: Reference) -> tuple[str, str]:
    """To two figures, which is all that two runs share."""
    middles = ((band.low[place] + band.high[place]) / 2 for place in (0, -1))
    first, last = (f"{float(f'{loss:.2g}'):,.{1 if loss < 9.95 else 0}f}" for loss in middles)
    return first, last


def _spoken(corpus: str) -> str:
    return "the sample" if corpus == "sample" else corpus
