"""Settings for every test, and where nbval runs the notebooks."""

import os
import tempfile
from pathlib import Path

import nbval.plugin
import pytest

os.environ["W2VLAB_CORPUS"] = "sample"  # so that no test downloads anything
os.environ["W2VLAB_CACHE"] = str(Path(__file__).parent / "build" / "test-cache")
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # two tests run at once

# Like a student's Windows laptop, this Python has no staff package and no optional one.
STUDENT_PYTHON = """import sys
sys.modules.update(autograder=None, w2vgrade=None, nbgrader=None, transformers=None)
"""
# How the names of the slow tests begin. They train many models, or run whole notebooks.
SLOW = (
    *(f"notebooks/0{number}" for number in range(3, 10)),
    "tests/lessons/",
    "tests/released/",
    "tests/grader/any_notebook/test_whole_labs.py",
    "tests/grader/authoring/test_new_term.py",
    "tests/grader/grading/test_totals.py",
    "tests/grader/grading/test_whole_terms.py",
    "tests/grader/isolation/test_machines.py",
    "tests/grader/isolation/test_sandbox.py",
    "tests/word2vec/test_quiz.py",
    "tests/word2vec/test_reference.py",
    "tests/word2vec/test_report_own_runs.py",
    "tests/word2vec/test_word2vec_answers.py::test_a_class_written",
    "tests/word2vec/test_word2vec_answers.py::test_a_right_answer",
    "tests/word2vec/test_word2vec_answers.py::test_a_wrong_answer",
    "tests/word2vec/test_word2vec_notebooks.py",
    "tests/grader/test_checkout.py",
    "tests/grader/test_demo.py",
    "tests/grader/test_gradescope.py",
    "tests/grader/test_marking.py",
    "tests/grader/test_pipeline.py",
    "tests/grader/test_ready_means_graded.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in (item for item in items if item.nodeid.startswith(SLOW)):
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    scratch = tempfile.TemporaryDirectory()
    config.add_cleanup(scratch.cleanup)
    start_kernel = nbval.plugin.RunningKernel

    def start_in_new_folder(*arguments: object, cwd: str, **options: object) -> object:
        """The students' notebooks run in a student's folder. tests/lessons runs the solved ones."""
        folder = Path(tempfile.mkdtemp(dir=scratch.name), "我的 實驗 (1)")
        folder.mkdir()
        from autograder.authoring.layout import start
        from autograder.course.loading import load_course

        start(load_course(Path(__file__).parent), folder)
        startup = folder / "startup.py"
        startup.write_text(STUDENT_PYTHON)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONSTARTUP", str(startup))
            return start_kernel(*arguments, cwd=str(folder), **options)

    nbval.plugin.RunningKernel = start_in_new_folder
