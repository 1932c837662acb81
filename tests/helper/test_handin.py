"""Installing, starting and handing in."""

import copy
import re
import subprocess
import sys

import nbformat
import pytest
from support import ROOT

from autograder.layout import released_files
from autograder.release import student_zip
from w2vlab import LabError
from w2vlab._support.handin import hand_in

POSIX_ONLY = {"fcntl", "resource", "pwd", "grp", "termios", "pty"}


def test_the_first_cell_on_an_imitation_of_colab(tmp_path, course):
    """A lone notebook in an empty folder. The upload dialog is imitated by a copy."""
    (tmp_path / "upload.zip").write_bytes(student_zip(released_files(course)))
    (tmp_path / "content").mkdir()
    script = f"""
import shutil, sys, types
sys.path = [path for path in sys.path if path != {str(ROOT)!r}]
files = types.SimpleNamespace(upload=lambda: shutil.copy("../upload.zip", "Lab10 (1).zip"), __spec__=None)
sys.modules.update({{"google.colab": files, "google.colab.files": files}})
{nbformat.read(ROOT / "notebooks/Lab10.ipynb", 4).cells[1].source}
from w2vlab import selfcheck
print(selfcheck.__file__)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "content", capture_output=True, text=True
    )
    assert done.stdout.startswith(str((tmp_path / "content").resolve())), done.stderr
    assert sorted(p.name for p in (tmp_path / "content").iterdir()) == ["Lab10 (1).zip", "w2vlab"]


def test_hand_in_writes_a_copy_and_never_loses_one(tmp_path, solved):
    nbformat.write(solved, tmp_path / "work.ipynb")
    (tmp_path / "Lab10_007.ipynb").write_text("earlier work")
    subprocess.run(
        [sys.executable, "-m", "w2vlab.handin", "work.ipynb", "007"], cwd=tmp_path, check=True
    )
    assert (tmp_path / "Lab10_007.ipynb").read_bytes() == (tmp_path / "work.ipynb").read_bytes()
    assert (tmp_path / "Lab10_007.earlier-1.ipynb").read_text() == "earlier work"


@pytest.mark.parametrize(
    ("source", "change", "failed"),
    [
        ("plot_tsne(learned)", {"outputs": []}, "t-SNE map"),
        ("check_model(Word2Vec)", {"outputs": []}, "Self-check"),
        ("class Word2Vec", {"execution_count": 99}, "Run from top to bottom"),
    ],
)
def test_hand_in_names_what_is_missing(tmp_path, solved, capsys, source, change, failed):
    notebook = copy.deepcopy(solved)
    next(c for c in notebook.cells if c.cell_type == "code" and source in c.source).update(change)
    nbformat.write(notebook, tmp_path / "work.ipynb")
    with pytest.raises(LabError):
        hand_in("007", notebook=tmp_path / "work.ipynb")
    assert re.findall("✗ (.*?):", capsys.readouterr().out) == [failed]
    assert len(list(tmp_path.iterdir())) == 1
