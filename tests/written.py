"""Synthetic hand-ins for a lab with the written question `posterior`."""

import base64
import copy
import functools
import io
import json

from PIL import Image, ImageDraw

from autograder.authoring.generation import generate
from autograder.core.marks import Mark
from autograder.core.submission import Progress
from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from autograder.marking.marker import Marker
from autograder.marking.questions import Questions

COLUMN = "posterior"
_MARK = Marker.mark


@functools.cache
def photo(kind="PNG"):
    page = Image.new("RGB", (420, 90), "ivory")
    ImageDraw.Draw(page).text((10, 25), "Pr(D=1|w) = Pd / (Pd + k Pn)", "navy", font_size=28)
    page.save(file := io.BytesIO(), kind)
    return base64.b64encode(file.getvalue()).decode()


def text(source, kind="markdown", **more):
    return {"cell_type": kind, "source": source, "metadata": {}, **more}


class WrittenLab:
    """A classroom whose written question is really marked. All code earns full marks."""

    def __init__(self, room, monkeypatch):
        self.room, self.listed = room, {}
        room.change("[points]", f"[points]\n{COLUMN} = 10")
        monkeypatch.setattr(room, "progress", lambda _: Progress.ANSWERED)
        monkeypatch.setattr(room, "mark", self._mark)
        self.release()

    def release(self):
        course = load_course(self.room.pack)
        self.handout = json.loads(generate(course)["Lab10.ipynb"])
        self.marker = marker_of(course)
        self.marker.tasks = [task for task in self.marker.tasks if isinstance(task, Questions)]

    def _mark(self, content, *_):
        result = _MARK(self.marker, content)
        result.marks = {column: Mark(1) for column in self.room.columns} | result.marks
        return result

    def notebook(self, answer=None, below=(), change=lambda cells, place: None, **more):
        notebook = copy.deepcopy(self.handout)
        cells = notebook["cells"]
        ids = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells]
        place = ids.index(COLUMN)
        cells[place] |= more | ({} if answer is None else {"source": answer})
        cells[place + 1 : place + 1] = below
        change(cells, place)
        return json.dumps(notebook).encode()

    def grade(self, answers, beside=()):
        """Each is the text of an answer, or a whole notebook."""
        files = {
            f"Lab10_{key}.ipynb": self.notebook(one) if isinstance(one, str) else one
            for key, one in answers.items()
        }
        self.listed |= answers
        roster = "\n".join(["student_id,name", *(f"{key},Synthetic" for key in self.listed)])
        return self.room.grade(files | dict(beside), roster)

    def items(self, student_id):
        return self.room.ledger.rows[student_id].entry.items[COLUMN]

    def tick(self, student_id, numbers, adjustment=""):
        items = self.items(student_id)
        ticked = tuple(items[number - 1].id for number in numbers)
        return self.room.act(student_id, "mark", COLUMN, adjustment, ticked=ticked)
