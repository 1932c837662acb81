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
STUDENT_PYTHON = (
    "import sys\nsys.modules.update(autograder=None, nbgrader=None, transformers=None)\n"
)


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
        from autograder.tasks import load_course

        start(load_course(Path(__file__).parent), folder)
        startup = folder / "startup.py"
        startup.write_text(STUDENT_PYTHON)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONSTARTUP", str(startup))
            return start_kernel(*arguments, cwd=str(folder), **options)

    nbval.plugin.RunningKernel = start_in_new_folder
