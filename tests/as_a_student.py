"""Do the assignment from the student zip alone. GitHub's Windows job runs this.

`prepare FOLDER` needs the checkout. `run FOLDER` needs only Python.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ID = "900000001"


def prepare(folder):
    import nbformat

    from autograder.authoring.execution import without_hidden_tests
    from autograder.authoring.generation import generate, student_zip
    from autograder.authoring.preview import with_id
    from autograder.course.loading import load_course
    from autograder.course.sources import assignment

    course = load_course()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "student.zip").write_bytes(student_zip(course, generate(course)))
    nbformat.write(with_id(without_hidden_tests(assignment(course)), ID), folder / "answered.ipynb")
    shutil.copy(__file__, folder)


def run(folder):
    lab = folder.resolve() / "my lab 實驗"
    zipfile.ZipFile(folder / "student.zip").extractall(lab)
    shutil.copy(folder / "answered.ipynb", lab)
    subprocess.run([sys.executable, "-m", "venv", ".venv"], cwd=lab, check=True)
    on_windows = sys.platform == "win32"
    python = lab / (".venv/Scripts/python.exe" if on_windows else ".venv/bin/python")
    for module, *arguments in [
        [*(["pip", "install"] if on_windows else ["w2vlab.install"]), "-r", "requirements.txt"],
        ["nbconvert", "--to", "notebook", "--execute", "--inplace", "answered.ipynb"],
        ["w2vlab.handin", "answered.ipynb", ID],
    ]:
        settings = os.environ | {"W2VLAB_CORPUS": "sample"}
        subprocess.run([python, "-m", module, *arguments], cwd=lab, env=settings, check=True)
    (handed_in,) = lab.glob(f"*_{ID}.ipynb")
    print(f"{handed_in.name} is ready.")


if __name__ == "__main__":
    {"prepare": prepare, "run": run}[sys.argv[1]](Path(sys.argv[2]))
