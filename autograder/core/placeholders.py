"""What {{lab}}, {{rubric}} and the other placeholders stand for this term."""

import re
from dataclasses import asdict

from autograder.core.course import Course
from autograder.core.references import Band, corpus_bands, follows_lecture, word_count
from autograder.core.settings import Late, did_you_mean

CORPUS_FOLDER = "w2vlab_corpus"  # on Colab, the set-up cell unpacks what starts with w2vlab
_PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z][\w .-]+?) *\}\}")
_IN_LATEX = re.compile(r"[\w}^\\]")
_IN_TEMPLATE = re.compile(r"""\b(f|rf|fr)["']|\.format\(""")  # Python doubles braces there


def term_values(course: Course) -> dict[str, str]:
    lab, corpus, bands = course.settings.lab, course.corpus_name, corpus_bands(course)
    recipe = asdict(course.recipe(word_count(course, corpus)))
    first, last = _ends(bands[corpus]) if corpus in bands else ("?", "?")
    return {
        "lab": lab.name,
        "term": lab.term,
        "lab_title": ", ".join(filter(None, [lab.name, lab.term])),
        "lms": lab.lms,
        "deadline": f"{course.deadline():%Y-%m-%d (%a) %H:%M}, {lab.time_zone.key} time",
        "late_policy": _late_policy(course.settings.late),
        "rubric": _rubric(course),
        "corpus": _spoken(corpus),
        "corpus_setting": f"{CORPUS_FOLDER}/{corpus}" if course.corpus_file else corpus,
        **{name: f"{value:,}" for name, value in recipe.items() if name != "shuffle"},
        "first_loss": first,
        "last_loss": last,
        "expected_curve": _expected_curve(course, bands),
    }


def filled(text: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: values.get(found[1].lower(), found[0]), text)


def unknown_placeholder(text: str, values: dict[str, str], is_code: bool = False) -> str:
    """A sentence about the first one that is left in a filled text, or else nothing."""
    for line in text.splitlines():
        for found in _PLACEHOLDER.finditer(line):
            before = line[: found.start()][-1:]
            if not (_IN_TEMPLATE.search(line) if is_code else _IN_LATEX.match(before)):
                hint = did_you_mean(found[1], values) or f" Use one of: {', '.join(values)}."
                return f"{found[0]} is not a placeholder.{hint}"
    return ""


def _rubric(course: Course) -> str:
    rows = ["| Part | What earns it | Points |", "|:--|:--|--:|"]
    for column, points in course.points.items():
        earns = course.rubric[column].replace("|", "\\|")
        shares = [f"{c} {100 * share:.3g}%" for c, share in course.shares(column).items() if share]
        if shares:
            earns = f"{earns.removesuffix('.')}. *Shares: {', '.join(shares)}*"
        rows.append(f"| `{column}` | {earns} | {points:g} |")
    return "\n".join([*rows, f"| **Total** | | **{sum(course.points.values()):g}** |"])


def _late_policy(late: Late) -> str:
    if not (late.percent_per_day and late.max_percent):
        return "There is no automatic penalty for late work."
    policy = f"Late work loses {late.percent_per_day:g}% of its mark for each day or part of a day"
    policy += f", at most {late.max_percent:g}%." if late.max_percent < 100 else "."
    if late.grace_minutes:
        policy += f" The first {late.grace_minutes:g} minutes are free."
    return policy


def _expected_curve(course: Course, bands: dict[str, Band]) -> str:
    sentences = []
    for corpus in filter(bands.get, dict.fromkeys([course.corpus_name, "sample"])):
        first, last = _ends(bands[corpus])
        sentences.append(
            f"On {_spoken(corpus)}, the curve should start near {first} and end near {last}, "
            f"after {bands[corpus]['steps'][-1]:,} steps."
        )
        if corpus == "text8" and follows_lecture(course):
            sentences.append("Add `published=True` to see the lecture's curve behind yours.")
    return "\n".join(sentences)


def _ends(band: Band) -> tuple[str, str]:
    """To two figures, which is all that two runs share."""
    middles = ((band["low"][place] + band["high"][place]) / 2 for place in (0, -1))
    first, last = (f"{float(f'{loss:.2g}'):,.{1 if loss < 9.95 else 0}f}" for loss in middles)
    return first, last


def _spoken(corpus: str) -> str:
    return "the sample" if corpus == "sample" else corpus
