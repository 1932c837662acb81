"""Make the students' files from the declared sources, and nothing else."""

import io
import logging
import re
import tempfile
import zipfile
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.authoring.layout import helper_files, package_files, student_texts
from autograder.authoring.slides import without_slides
from autograder.course.course import Course
from autograder.course.markers import marker_for_own_code
from autograder.course.placeholders import filled, term_values, unknown_placeholder
from autograder.course.sources import assignment, assignment_path, lesson_paths, source_notebooks
from autograder.marking.questions import Questions
from autograder.notebook.handout import STAMP, Handout
from autograder.notebook.released import released_path
from labcheck import LabError

_NOBODYS_WORK = {".ipynb_checkpoints", "__pycache__", ".DS_Store"}


def generate(course: Course) -> dict[str, bytes]:
    """The contents of notebooks/, by file name."""
    notebooks = _student_notebooks(course)
    extra = {name: path.read_bytes() for name, path in course.published_files().items()}
    files, solved = notebooks | extra | _student_texts(course), assignment(course)
    for task in course.tasks:
        files |= task.student_files(course, solved, files)
    return files | _self_checks(course)


def student_zip(course: Course, files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted((helper_files(course) | files).items()):
            member = zipfile.ZipInfo(name)  # dated 1980, so that the zip never varies
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def left_out(course: Course) -> list[str]:
    """What lies in solutions/ without being declared. A whole folder is named once."""
    folder = course.root / "solutions"
    used = {assignment_path(course), released_path(course), *lesson_paths(course)}
    used |= {*course.published_files().values(), *student_texts(course).values()}
    used |= {*course.hidden_files().values()}
    used |= {path for task in course.tasks for path in task.inputs(course).values()}
    used |= {parent for path in used for parent in path.parents}
    return [
        path.relative_to(course.root).as_posix() + ("/" if path.is_dir() else "")
        for path in sorted(folder.rglob("*"))
        if path not in used and path.parent in used and path.name not in _NOBODYS_WORK
    ]


def _student_notebooks(course: Course) -> dict[str, bytes]:
    files, sources = {}, source_notebooks(course)
    with tempfile.TemporaryDirectory() as temporary:
        # nbgrader copies every file that it finds, and empties the folder that it writes to.
        source = Path(temporary, "source", course.name)
        source.mkdir(parents=True)
        for name, notebook in sources.items():
            for cell in notebook.cells:
                without_slides(cell)
            nbformat.write(notebook, source / f"{name}.ipynb")
        _run_nbgrader(temporary, course.name)
        for name in sources:
            path = Path(temporary, "release", course.name, f"{name}.ipynb")
            notebook = nbformat.read(path, as_version=4)
            kernel = notebook.metadata.get("kernelspec", sources[course.name].metadata.kernelspec)
            notebook.metadata = {"kernelspec": kernel, "released_as": path.name}
            if name == course.name:
                notebook.metadata[STAMP] = Handout(sources[name], {}).versions
            for cell in notebook.cells if name == course.name and course.subject.package else ():
                if re.search("^raise NotImp", cell.source, re.MULTILINE):
                    cell.metadata.tags = ["nbval-raises-exception"]
            files[path.name] = (nbformat.writes(notebook) + "\n").encode()
    return files


def _student_texts(course: Course) -> dict[str, bytes]:
    texts, values = {}, term_values(course)
    for name, path in student_texts(course).items():
        texts[name] = filled(path.read_text(encoding="utf-8-sig"), values)
        if mistake := unknown_placeholder(texts[name], values):
            raise LabError(f"solutions/student/{name}: {mistake}")
    return {name: text.encode() for name, text in texts.items()}


def _self_checks(course: Course) -> dict[str, bytes]:
    """The keys of the compared questions, and the code that reads them if no helper brings it."""
    if not any(test.function for tests in course.tests.values() for test in tests):
        return {}
    marker = marker_for_own_code(course)
    keys = next(one for one in marker.tasks if isinstance(one, Questions)).self_check_files(
        marker.run
    )
    return keys if course.subject.runtime.packages else package_files("labcheck") | keys


def _run_nbgrader(root: str, lab: str) -> None:
    config = Config()
    config.SaveCells.enabled = False  # the gradebook is made when grading starts
    config.ClearMarkScheme.enforce_metadata = False  # a written answer's cell holds its guide
    directory = CourseDirectory(root=root, assignment_id=lab)
    converter = GenerateAssignment(coursedir=directory, config=config, no_database=True)
    messages = io.StringIO()
    converter.log = logging.Logger("nbgrader", logging.INFO)
    converter.log.addHandler(logging.StreamHandler(messages))
    try:
        converter.start()
    except NbGraderException:
        before, _, after = messages.getvalue().partition("There was an error processing")
        name = "".join(re.findall(r"[^/\\\n]+\.ipynb", before)[-1:])
        causes = [line for line in after.splitlines() if re.match(r"[\w.]*Error\b", line)]
        detail = "\n  ".join(causes or (after or before).splitlines())
        raise LabError(f"nbgrader cannot generate the release from {name}:\n  {detail}") from None
