"""A written answer is read by a TA, even beside an untouched class."""

import nbformat
import pytest
from support import replace_in

from autograder.authoring.generation import generate
from autograder.core.submission import Progress
from autograder.course.loading import load_course
from autograder.course.markers import marker_of, progress_in

FLAGS = {"schema_version": 3, "locked": False, "task": False, "grade": True, "solution": True}


def question(text):
    flags = FLAGS | {"grade_id": "why", "points": 3}
    return nbformat.v4.new_markdown_cell(text, metadata={"nbgrader": flags})


@pytest.mark.parametrize(
    ("cells", "answered", "beats_the_blank"),
    [
        ([question("YOUR ANSWER HERE")], False, False),
        ([question("Because.")], True, True),
        ([question("YOUR ANSWER HERE"), nbformat.v4.new_markdown_cell("Mine.")], True, False),
    ],
    ids=["untouched", "in its cell", "below it"],
)
def test_a_written_answer_goes_to_review(pack, cells, answered, beats_the_blank):
    source = nbformat.read(pack / "solutions/Lab10.ipynb", 4)
    source.cells.append(question("Because."))
    nbformat.write(source, pack / "solutions/Lab10.ipynb")
    replace_in(pack / "course.toml", "[points]", "[points]\nwhy = 3")
    course = load_course(pack)
    handout = nbformat.reads(generate(course)["Lab10.ipynb"], 4)
    handout.cells[-1:] = cells
    content = nbformat.writes(handout).encode()
    assert bool(marker_of(course).mark(content).marks["why"].review) == answered
    assert (progress_in(course)(content) > Progress.BLANK) == beats_the_blank
