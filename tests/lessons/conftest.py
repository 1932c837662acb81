"""Run a solved lesson in this process, so that tests can read its variables and try its checks."""

import contextlib
import io
import os
import re
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import nbformat
import numpy as np
import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

SOLUTIONS = Path(__file__).parents[2] / "solutions"
# What a lesson says must hold on a long text too: W2VLAB_LESSON_CORPUS=wiki17m.zip pytest tests/lessons
CORPUS = os.environ.get("W2VLAB_LESSON_CORPUS", "sample")
CORPUS = CORPUS if CORPUS in ("sample", "text8") else Path(CORPUS).resolve()


@dataclass
class Ran:
    """One code cell, after it ran."""

    source: str
    exercise: str | None  # its grade_id, if students fill it in
    printed: str
    shown: list[dict]  # what it displayed, by MIME type
    names: dict = field(repr=False)  # the variables as they were bound after it


@dataclass
class Lesson:
    folder: Path
    cells: list[Ran] = field(repr=False)
    namespace: dict = field(repr=False)  # the globals of the lesson's functions

    def __getitem__(self, name):
        return self.cells[-1].names[name]

    @property
    def printed(self):
        return "".join(cell.printed for cell in self.cells)

    @property
    def exercises(self):
        return [cell.exercise for cell in self.cells if cell.exercise]

    def cell(self, text):
        """The one code cell whose source holds this text."""
        (found,) = [cell for cell in self.cells if text in cell.source]
        return found

    def attempt(self, exercise, code):
        """What the exercise's check prints, when `code` stands in place of the answer's cell."""
        place = [cell.exercise for cell in self.cells].index(exercise)
        checking = next(cell for cell in self.cells[place + 1 :] if "check(" in cell.source)
        with (
            mock.patch.dict(self.namespace, checking.names) as names,
            contextlib.redirect_stdout(io.StringIO()) as printed,
            contextlib.chdir(self.folder),
        ):
            exec(textwrap.dedent(code), names)
            exec(checking.source, names)
        return printed.getvalue()

    def hint(self, exercise, code):
        """The advice that this wrong answer gets."""
        verdict = self.attempt(exercise, code)
        assert verdict.startswith("✗"), verdict
        return verdict.partition("Hint: ")[2]

    def edited(self, exercise, old, new):
        """The model answer with one slip in it."""
        (source,) = [cell.source for cell in self.cells if cell.exercise == exercise]
        assert old in source
        return source.replace(old, new)

    def wide_tables(self, columns=42):
        """Printed lines with numbers in columns that a page of 390 px would have to scroll."""
        lines = [line for line in self.printed.split("\n") if "\r" not in line]
        return [line for line in lines if len(line) > columns and re.search(r"  -?\d", line)]


@contextlib.contextmanager
def _shell():
    """IPython, with all that it and the lessons change in this process put back afterwards."""
    main, threads = sys.modules["__main__"], torch.get_num_threads()
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    try:
        yield shell
    finally:
        InteractiveShell.clear_instance()
        sys.modules["__main__"] = main
        torch.set_num_threads(threads)
        torch.set_printoptions(profile="default")


def _run(name, folder, corpus):
    (path,) = SOLUTIONS.glob(f"{name}*.ipynb")
    cells = []
    with pytest.MonkeyPatch.context() as patch, contextlib.chdir(folder), _shell() as shell:
        patch.setenv("W2VLAB_STRICT_CHECKS", "1")
        patch.setenv("W2VLAB_CORPUS", os.fspath(corpus))
        for cell in nbformat.read(path, as_version=4).cells:
            if cell.cell_type != "code":
                continue
            with capture_output() as output:
                result = shell.run_cell(cell.source, store_history=True)
            if not result.success:
                error = result.error_before_exec or result.error_in_exec
                raise AssertionError(f"{path.name} fails in this cell:\n{cell.source}") from error
            marks = cell.metadata.get("nbgrader", {})
            exercise = marks["grade_id"] if marks.get("solution") else None
            shown = [one.data for one in output.outputs]
            cells.append(Ran(cell.source, exercise, output.stdout, shown, dict(shell.user_ns)))
    return Lesson(folder, cells, shell.user_ns)


@pytest.fixture(scope="session")
def run_lesson(tmp_path_factory):
    """run_lesson("03") runs that solved lesson: on the sample and in a new folder, unless told."""

    def run(name, corpus="sample", folder=None):
        return _run(name, folder or tmp_path_factory.mktemp("lesson"), corpus)

    return run


@pytest.fixture(scope="module")
def lesson(request, run_lesson, tmp_path_factory):
    """The lesson that the test file is named for: test_03_nce.py gets lesson 3, run once."""
    shared = tmp_path_factory.getbasetemp()  # so that a long run is trained once
    return run_lesson(
        request.path.stem.split("_")[1], CORPUS, None if CORPUS == "sample" else shared
    )


@pytest.fixture(scope="session")
def foreign_corpus(tmp_path_factory):
    """A synthetic text of 20,000 words in Greek letters, with no English word and Zipf's counts."""
    random = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "βγδκλμνπρστ" for vowel in "αεηιοω"]
    words = ["".join(random.choice(syllables, 3)) for _ in range(600)]
    chances = 1 / np.arange(1, len(words) + 1)
    path = tmp_path_factory.mktemp("foreign") / "κείμενο.txt"
    path.write_text(" ".join(random.choice(words, 20_000, p=chances / chances.sum())), "utf-8")
    return path
