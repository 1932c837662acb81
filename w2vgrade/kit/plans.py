"""The plans of plans.toml, with today's section titles and slide numbers."""

import itertools
import tomllib
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from autograder.authoring.slides import Slide, sections_of

PLANS = tomllib.loads(Path(__file__).with_name("plans.toml").read_text("utf-8"))["plans"]


def plans(lessons: dict[str, NotebookNode], decks: dict[str, list[Slide]]) -> str:
    """As Markdown."""
    lines = [
        "# Plans",
        "",
        "The times are estimates. If you are late, skip a poll, and not an exercise.",
    ]
    for plan in PLANS:
        lines += ["", f"## {plan['minutes']} minutes", "", f"**Before:** {plan['before']}", ""]
        lines += ["| From | Do | Sections | Slides |", "|:--|:--|:--|:--|"]
        starts = itertools.accumulate((step["minutes"] for step in plan["steps"]), initial=0)
        for start, step in zip(starts, plan["steps"], strict=False):
            sections, slides = _where(step, lessons, decks)
            lines.append(
                f"| {start // 60}:{start % 60:02} | {step['do']} | {sections} | {slides} |"
            )
        lines += ["", f"**At home:** {plan['after']}"]
    return "\n".join(lines)


def _where(
    step: dict[str, Any], lessons: dict[str, NotebookNode], decks: dict[str, list[Slide]]
) -> tuple[str, str]:
    if not (number := step.get("lesson")):
        return "", ""
    if not (name := next((one for one in lessons if one.startswith(f"{number:02}")), "")):
        return f"Lesson {number} is not published", ""
    titles = sections_of(lessons[name])
    named = "<br>".join(f"{one}. {titles.get(one, '(gone)')}" for one in step["sections"])
    deck = enumerate(decks.get(name, ()) if step.get("slides") else (), 1)
    places = [place for place, slide in deck if slide.section in step["sections"]]
    runs = itertools.groupby(enumerate(places), lambda one: one[1] - one[0])
    spans = [[place for _, place in run] for _, run in runs]
    links = (
        f"[{one[0]}{f'–{one[-1]}' * (len(one) > 1)}](slides/{name}.html#/{one[0]})" for one in spans
    )
    return f"**Lesson {number}**<br>{named}", ", ".join(links)
