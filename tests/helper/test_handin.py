"""Installing, starting and handing in. tests/browser/test_student.py does it in JupyterLab."""

import copy
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import time
import types
from pathlib import Path

import nbformat
import pytest
from fixed_term import fixed_root
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from support import ROOT, zip_of
from synthetic.students import as_own, records_of

from autograder.authoring.layout import package_files
from autograder.course.sources import assignment
from labcheck.cells import RESULT_TYPE, read_cells, saved_results
from w2vgrade.report.task import Report
from w2vlab import LabError
from w2vlab._support import handin_checks, handin_kernel
from w2vlab.handin import hand_in
from w2vlab.selfcheck.bands import Band
from w2vlab.selfcheck.student import as_student

ID = "007"
ANSWER = {"solution": True, "grade": True, "points": 5}


@pytest.fixture(scope="module")
def finished(solved):
    return as_own(solved, ID)


@pytest.fixture
def work(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    return copy.deepcopy(finished)


@pytest.fixture
def kernel_ran(monkeypatch):
    """Imitates a kernel that has just run a notebook from top to bottom."""

    def ran(notebook):
        inputs = ["", *(cell.source for cell in notebook.cells if cell.cell_type == "code")]
        monkeypatch.setattr(handin_kernel, "code_that_ran", lambda: inputs)
        shown = copy.deepcopy(list(records_of(notebook)))
        monkeypatch.setattr(handin_kernel, "shown_results", shown)
        monkeypatch.setattr("w2vlab.handin.shown_results", shown)
        return inputs

    return ran


@pytest.fixture
def saves(monkeypatch):
    """Put a notebook and a name in this list, and it is saved while hand-in waits."""
    waiting = []

    def pause(_):
        if waiting:
            notebook, name = waiting.pop(0)
            nbformat.write(notebook, name)
            os.utime(name, ns=(time.time_ns(),) * 2)

    clock = types.SimpleNamespace(sleep=pause, monotonic=itertools.count().__next__)
    monkeypatch.setattr(handin_kernel, "time", clock)
    return waiting


def cell_with(notebook, text):
    return next(c for c in notebook.cells if c.cell_type == "code" and text in c.source)


def file_names(folder="."):
    return [path.name for path in Path(folder).iterdir()]


def crosses(capsys):
    return dict(re.findall("✗ (.*)\n    (.*)", capsys.readouterr().out))


def refused(notebook, capsys, student_id=ID):
    nbformat.write(notebook, "work.ipynb")
    with pytest.raises(LabError, match="No copy was written"):
        hand_in(student_id, notebook="work.ipynb")
    assert file_names() == ["work.ipynb"]
    return crosses(capsys)


@pytest.mark.parametrize("own_settings", ["", "corpus = mine.txt"])
def test_the_first_cell_on_an_imitation_of_colab(tmp_path, own_settings):
    """Another zip is there already. The upload dialog is imitated by a copy."""
    others = {"w2vlab.ini": "corpus = text8", "w2vlab_tasks/a.py": "", "Lab10.ipynb": "blank"}
    (tmp_path / "upload.zip").write_bytes(zip_of(package_files("labcheck", "w2vlab") | others))
    (content := tmp_path / "content").mkdir()
    (content / "text8.zip").write_bytes(zip_of({"text8": "words"}))
    if own_settings:
        (content / "w2vlab.ini").write_text(own_settings)
    script = f"""
import importlib.util, shutil, sys, types
find_spec = importlib.util.find_spec
def unpacked_only(name):
    spec = find_spec(name)
    return None if name == "w2vlab" and "content" not in str(spec and spec.origin) else spec
importlib.util.find_spec = unpacked_only
files = types.SimpleNamespace(upload=lambda: shutil.copy("../upload.zip", "Lab10 (1).zip"), __spec__=None)
sys.modules.update({{"google.colab": files, "google.colab.files": files}})
{nbformat.read(fixed_root() / "solutions/Lab10.ipynb", 4).cells[1].source}
from w2vlab import selfcheck
print(selfcheck.__file__)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=content, capture_output=True, text=True
    )
    assert done.stdout.startswith(str(content.resolve())), done.stderr
    expected = {"Lab10 (1).zip", "text8.zip", "labcheck", "w2vlab", "w2vlab.ini", "w2vlab_tasks"}
    assert set(file_names(content)) == expected
    assert (content / "w2vlab.ini").read_text() == (own_settings or "corpus = text8")


def test_the_id_is_asked_for_once_and_may_be_left_empty(solved):
    sources = [cell.source for cell in solved.cells]
    assert "".join(sources).count('student_id = ""') == 1
    assert 'student_id = ""' in sources[3].splitlines()
    assert "your student id is empty" in cell_with(solved, "hand_in(").outputs[0].text


def test_hand_in_writes_a_copy_and_never_loses_one(tmp_path, work):
    nbformat.write(work, "work.ipynb")
    (tmp_path / "Lab10_007.ipynb").write_text("earlier work")
    subprocess.run([sys.executable, "-m", "w2vlab.handin", "work.ipynb", ID], check=True)
    assert (tmp_path / "Lab10_007.ipynb").read_bytes() == (tmp_path / "work.ipynb").read_bytes()
    assert (tmp_path / "earlier copies/Lab10_007.earlier-1.ipynb").read_text() == "earlier work"


@pytest.mark.parametrize("student_id", ["900000001", "0099-900000001", " ９００００００01 "])
def test_a_notebook_of_the_first_release_hands_in(tmp_path, capsys, student_id):
    shutil.copy(ROOT / "tests/released/360d0af/Lab10_900000001.ipynb", tmp_path / "old.ipynb")
    hand_in(student_id, notebook=tmp_path / "old.ipynb")
    assert "20 of 20 points" in capsys.readouterr().out
    assert len(list(tmp_path.glob("Lab10_*900000001.ipynb"))) == 1


def test_printing_that_the_check_passed_is_not_passing_it(work, capsys):
    check = cell_with(work, "check_model(")
    check.source = "print('Your model passes the self-check.')"
    check.outputs = [new_output("stream", text="Your model passes the self-check.")]
    assert list(refused(work, capsys)) == ["Self-check"]


@pytest.mark.parametrize(
    ("source", "change", "failed"),
    [
        ("plot_tsne(learned)", {"outputs": []}, "t-SNE map"),
        ("check_model(Word2Vec)", {"outputs": []}, "Self-check"),
        ("class Word2Vec", {"execution_count": 99}, "Run from top to bottom"),
    ],
)
def test_hand_in_names_what_is_missing(work, capsys, source, change, failed):
    cell_with(work, source).update(change)
    assert list(refused(work, capsys)) == [failed]


def test_results_of_another_id_or_of_an_earlier_class(work, solved, capsys):
    assert "made with the id 007" in refused(work, capsys, "008")["Your own run"]
    assert "without your student id" in refused(solved, capsys)["Your own run"]
    model = cell_with(work, "class Word2Vec")
    model.source = model.source.replace(".mean()", ".sum()")
    assert "changed Word2Vec.forward after training" in refused(work, capsys)["Your own run"]


@pytest.mark.parametrize(
    ("new_cell", "source", "answered"),
    [
        (new_markdown_cell, "YOUR ANSWER HERE", False),
        (new_markdown_cell, " ", False),
        (new_markdown_cell, "Because the two terms cancel.", True),
        (new_code_cell, "def f():\n    # YOUR CODE HERE\n    raise NotImplementedError()", False),
        (new_code_cell, "def f():\n    return 1\n    raise NotImplementedError()", True),
    ],
)
def test_an_unanswered_question_is_named(work, capsys, new_cell, source, answered):
    answer = new_cell(source, metadata={"nbgrader": ANSWER | {"grade_id": "limit"}})
    if new_cell is new_code_cell:
        answer.execution_count = 99
    work.cells += [new_markdown_cell("## Question: many noise words\nWhy?"), answer]
    nbformat.write(work, "work.ipynb")
    hand_in(ID, notebook="work.ipynb", anyway=True)
    named = 'The cell `limit` under "Question: many noise words" has no answer yet.'
    assert crosses(capsys) == ({} if answered else {"Every task answered": named})
    assert "Lab10_007.ipynb" in file_names()


@pytest.mark.parametrize(
    ("changes", "points"),
    [
        ({"curve": {"steps": [200, 400], "losses": [60, 20]}, "tsne": {"structure": 1}}, 13),
        ({"curve": {"losses": [9.0] * 40}}, 16),
        ({"neighbors": {"word": "same"}}, 17),
    ],
)
def test_hand_in_says_what_the_report_would_earn(
    work, course, capsys, monkeypatch, changes, points
):
    rules = json.loads(Report.student_files(course, assignment(course), {})["w2vlab/report.json"])
    bands = {name: Band(**band) for name, band in rules["bands"].items()}
    monkeypatch.setattr(handin_checks, "_rules", lambda: (bands, rules["shares"]))
    for record in records_of(work):
        record.update(changes.get(record["kind"], {}))
    nbformat.write(work, "work.ipynb")
    hand_in(ID, notebook="work.ipynb", anyway=True)
    assert f"would earn {points} of 20 points.\nNot finished" in capsys.readouterr().out


def retyped(notebook, old, new):
    notebook = copy.deepcopy(notebook)
    cell = cell_with(notebook, old)
    cell.source = cell.source.replace(old, new)
    return notebook


def never_run(notebook):
    notebook = copy.deepcopy(notebook)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.update(outputs=[], execution_count=None)
    return notebook


def without_a_cell(notebook):
    notebook = copy.deepcopy(notebook)
    notebook.cells.remove(cell_with(notebook, "load_corpus("))
    return notebook


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("saved", "advice"),
    [
        (never_run, "does not have all that you ran"),
        (lambda work: retyped(work, '"seven"', '"eight"'), "is not the code that last ran"),
        (lambda work: retyped(work, ".mean()", ".sum()"), "(class Word2Vec(nn.Module):) is not"),
        (without_a_cell, "no longer in the notebook"),
    ],
)
def test_a_file_that_is_not_what_ran_gets_one_message(
    work, kernel_ran, saves, capsys, saved, advice, named
):
    kernel_ran(work)
    saves += [(saved(work), "Lab10.ipynb")] * 2
    hand_in(ID, "Lab10", "Lab10.ipynb" if named else None, anyway=True)
    (line,) = re.findall("✗.*", capsys.readouterr().out)
    assert line.startswith("✗ The saved code is what ran")
    assert advice in line
    assert file_names() == ["Lab10.ipynb"]


@pytest.mark.parametrize("name", ["我的 work.ipynb", "Lab10_007.ipynb"])
def test_a_renamed_notebook_is_found_and_still_checked(
    work, kernel_ran, saves, capsys, monkeypatch, name
):
    monkeypatch.setenv("JPY_SESSION_NAME", str(Path.cwd() / "Lab10.ipynb"))
    kernel_ran(work)
    for _ in range(2):  # the second time, the copy is there too
        saves += [(nbformat.v4.new_notebook(), "01_a_lesson.ipynb"), (work, name)]
        hand_in(ID, "Lab10")
        assert re.search(f"(?s)✓ Saved as {name}.*✓ Ready", capsys.readouterr().out)
    saves.append((retyped(work, ".mean()", ".sum()"), name))
    hand_in(ID, "Lab10")
    printed = capsys.readouterr().out
    assert "✗ The saved code" in printed
    assert ("from an earlier hand-in" in printed) == (name != "Lab10_007.ipynb")


def test_hand_in_on_an_imitation_of_colab(work, kernel_ran, monkeypatch):
    answers, downloads = [{"ipynb": work}, None], []
    colab = types.SimpleNamespace(
        blocking_request=lambda *_, **__: answers.pop(), download=downloads.append
    )
    for name in ("google.colab", "google.colab._message", "google.colab.files"):
        monkeypatch.setitem(sys.modules, name, colab)
    kernel_ran(work)
    with pytest.raises(LabError, match="Colab did not send the notebook"):
        hand_in(ID, "Lab10")
    hand_in(ID, "Lab10")
    assert downloads == ["Lab10_007.ipynb"]
    assert nbformat.read(downloads[0], 4) == work


@pytest.mark.parametrize("student_id", ["my id", "../1", "name", 7])
def test_what_is_not_an_id(student_id):
    with as_student(None), pytest.raises(LabError, match="letters and digits"):
        hand_in(student_id)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('student_id = "007"', 'student_id = ""', "your student id"),
        (".mean()", ".sum()", "Word2Vec"),
    ],
)
def test_what_changed_in_this_kernel_is_named(work, kernel_ran, saves, capsys, old, new, named):
    inputs = kernel_ran(work)
    inputs.insert(1, cell_with(retyped(work, old, new), new).source)
    for cell in (cell for cell in work.cells if cell.cell_type == "code"):
        cell.execution_count += 1
    saves.append((work, "Lab10.ipynb"))
    hand_in(ID, "Lab10")
    assert f"✗ The saved code is what ran: you changed {named} after" in capsys.readouterr().out


def test_only_a_save_after_the_request_counts(work, kernel_ran, saves, capsys):
    kernel_ran(work)
    nbformat.write(work, "Lab10.ipynb")  # as an autosave, a moment ago
    hand_in(ID, "Lab10")
    assert "✗ Saved" in capsys.readouterr().out
    assert file_names() == ["Lab10.ipynb"]

    before_the_restart = copy.deepcopy(work)
    next(records_of(before_the_restart))["number"] = "another kernel's"
    work.cells.append(new_markdown_cell("Typed after the autosave."))
    saves += [(before_the_restart, "Lab10.ipynb"), (work, "Lab10.ipynb")]
    hand_in(ID, "Lab10")
    assert "✓ Ready" in capsys.readouterr().out
    assert nbformat.read("Lab10_007.ipynb", 4).cells[-1].source == "Typed after the autosave."


def test_one_file_is_left_to_upload_after_a_corrected_id(work, solved):
    Path("Lab10_009.ipynb").write_text("a partner's")
    for student_id in ("070", ID, ID):
        (notebook := as_own(solved, student_id)).cells.append(new_markdown_cell(str(file_names())))
        nbformat.write(notebook, "work.ipynb")
        hand_in(student_id, notebook="work.ipynb")
    assert sorted(map(str, Path().glob("Lab10*"))) == ["Lab10_007.ipynb", "Lab10_009.ipynb"]
    assert len(file_names("earlier copies")) == 2


@pytest.mark.parametrize(
    "line",
    [
        "from my_model import Word2Vec",
        "from my_model import *",
        "import my_model\nWord2Vec = my_model.Word2Vec",
        "import my_model as mine\nclass Word2Vec(mine.Word2Vec): ...",
        "%run my_model.py",
    ],
)
def test_a_class_in_a_file_of_ones_own_is_not_ready(work, capsys, line):
    model = cell_with(work, "class Word2Vec")
    Path("my_model.py").write_text(model.source)
    model.source = line
    nbformat.write(work, "work.ipynb")
    with pytest.raises(LabError, match="No copy was written"):
        hand_in(ID, notebook="work.ipynb")
    assert "needs your file my_model.py" in crosses(capsys)["The notebook works alone"]


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_class_that_reads_a_file_of_ones_own_is_not_ready(work, capsys, is_absolute):
    (file := Path("width.txt")).write_text("1")
    model = cell_with(work, "class Word2Vec")
    reading = (
        f"Base = [0, nn.Module][int(open({str(file.resolve() if is_absolute else file)!r}).read())]"
    )
    model.source = f"{reading}\n{model.source.replace('(nn.Module)', '(Base)')}"
    nbformat.write(work, "work.ipynb")
    hand_in(ID, notebook="work.ipynb", anyway=True)
    assert "width.txt" in crosses(capsys)["The notebook works alone"]


def test_the_copy_does_not_end_with_an_old_refusal(work):
    cell_with(work, "hand_in(").outputs = [new_output("stream", text="✗ Saved: the file is older")]
    nbformat.write(work, "work.ipynb")
    hand_in(ID, notebook="work.ipynb")
    assert not cell_with(nbformat.read("Lab10_007.ipynb", 4), "hand_in(").outputs


def test_an_editor_may_drop_our_output_type(solved):
    dropped = copy.deepcopy(solved)
    for output in (output for cell in dropped.cells for output in cell.get("outputs", ())):
        output.get("data", {}).pop(RESULT_TYPE, None)
    assert saved_results(read_cells(json.dumps(dropped).encode())) == list(records_of(solved))


def test_nothing_waits_for_colabs_page_in_vs_code(monkeypatch):
    silent = types.SimpleNamespace(eval_js=lambda *_, timeout_sec: None)
    for name in ("google.colab", "google.colab.output"):
        monkeypatch.setitem(sys.modules, name, silent)
    with pytest.raises(LabError, match="VS Code"):
        hand_in(ID, "Lab10")


def test_a_pair_hands_in_under_both_ids_if_the_term_allows(solved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pair = as_own(solved, "007+008")
    with monkeypatch.context() as patch:
        rules = handin_checks._rules()
        patch.setattr(handin_checks, "_rules", lambda: rules)
        patch.setattr(handin_checks, "_term", lambda: {"group_size": 1})
        assert list(refused(pair, capsys, "008, 007")) == ["Your group"]
    hand_in("008, 007", notebook="work.ipynb")
    assert "Lab10_007_008.ipynb" in file_names()
