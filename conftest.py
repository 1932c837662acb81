"""Settings for every test, and where nbval runs the notebooks."""

import io
import os
import tempfile
import zipfile
from pathlib import Path

import nbval.plugin
import pytest

os.environ["W2VLAB_CORPUS"] = "sample"  # so that no test downloads anything
os.environ["W2VLAB_CACHE"] = str(Path(__file__).parent / "build" / "test-cache")
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # two tests run at once

# Like a student's Windows laptop, this Python has no staff package and no nbgrader.
STUDENT_PYTHON = "import sys\nsys.modules.update(autograder=None, nbgrader=None)\n"


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    scratch = tempfile.TemporaryDirectory()
    config.add_cleanup(scratch.cleanup)
    start_kernel = nbval.plugin.RunningKernel

    def start_in_new_folder(*arguments: object, cwd: str, **options: object) -> object:
        """Solved lessons must pass their checks. Students' ones run from the unpacked zip."""
        folder = Path(tempfile.mkdtemp(dir=scratch.name), "我的 實驗 (1)")
        folder.mkdir()
        with pytest.MonkeyPatch.context() as patch:
            if Path(cwd).name == "solutions":
                patch.setenv("W2VLAB_STRICT_CHECKS", "1")
            else:
                from autograder.authoring.release import student_zip

                zipfile.ZipFile(io.BytesIO(student_zip({}))).extractall(folder)
                startup = folder / "startup.py"
                startup.write_text(STUDENT_PYTHON)
                patch.setenv("PYTHONSTARTUP", str(startup))
            return start_kernel(*arguments, cwd=str(folder), **options)

    nbval.plugin.RunningKernel = start_in_new_folder
