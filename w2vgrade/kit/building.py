"""Write the class kit. All of it is made from the lessons and the known mistakes."""

from pathlib import Path

import nbformat
from tqdm import tqdm

from autograder.authoring.execution import ONE_CORE, execute_as_student, side_by_side
from autograder.authoring.generation import generate
from autograder.authoring.leaks import find_leaks
from autograder.authoring.pages import page, title
from autograder.authoring.slides import TAG, Slide, deck, slides_of
from autograder.course.course import Course
from autograder.course.sources import source_notebooks
from autograder.files import OurFiles
from labcheck import LabError
from w2vgrade.kit.exercises import worked_answers
from w2vgrade.kit.plans import plans
from w2vgrade.kit.ta_sheet import ta_sheet

_INDEX = """# The class kit

**For staff.** Publish only the worked answers, and only after class.

## Slides

Use the arrow keys. **S** opens the speaker's notes, **F** fills the screen, and **Esc** shows all the slides.
Click on a figure to enlarge that spot.
For a PDF, open *to print* in Chrome or Edge, and print it.

{decks}

## Sheets

- [Plans for 50, 90 and 180 minutes](plans.html)
- [For the TAs in the room](ta-sheet.html)
- [The exercises with worked answers](worked-answers.html)
"""


def build_kit(course: Course, out: Path, corpus: str) -> Path:
    sources = source_notebooks(course)
    lessons = {name: one for name, one in sources.items() if name != course.name}
    tagged = [
        n for n, one in lessons.items() if any(TAG in c.metadata.get("tags", ()) for c in one.cells)
    ]
    sheets = ["index.html", "plans.html", "ta-sheet.html", "worked-answers.html"]
    ours = OurFiles(out)
    ours.refuse_others([*sheets, *(f"slides/{name}.html" for name in tagged)])
    answers = worked_answers(lessons)
    published = {f"{course.name}.ipynb": nbformat.writes(answers).encode()}
    if leaks := find_leaks({course.name: sources[course.name]}, published, by_line=False):
        raise LabError(f"A lesson's exercise gives away a marked answer:\n{leaks[0]}")
    files = generate(course)

    def run(name: str) -> list[Slide]:
        return slides_of(
            execute_as_student(course, lessons[name], files, W2VLAB_CORPUS=corpus, **ONE_CORE)
        )

    decks = dict(zip(tagged, tqdm(side_by_side(run, tagged), "slides", len(tagged)), strict=True))
    links = (
        f"- [{title(lessons[name])}](slides/{name}.html): {len(slides)} slides "
        f"([to print](slides/{name}.html?print-pdf))"
        for name, slides in decks.items()
    )
    texts = [_INDEX.format(decks="\n".join(links)), plans(lessons, decks), ta_sheet(lessons)]
    notebooks = [
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(one)]) for one in texts
    ]
    wanted = dict(zip(sheets, map(page, [*notebooks, answers]), strict=True))
    wanted |= {f"slides/{name}.html": deck(slides) for name, slides in decks.items()}
    ours.remove(*{*ours.names("slides/")} - wanted.keys())
    for name, content in wanted.items():
        ours.write(name, content)
    return out / sheets[0]
