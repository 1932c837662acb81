import re
import shutil

import nbformat
import pytest
from browser.driver import (
    cell_with,
    command,
    expect,
    open_notebook,
    run,
    save,
    serving,
    type_into,
    validate,
)
from fixed_term import fixed_root
from support import ROOT, read_grades
from synthetic.students import with_id

from autograder.cli import main
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import PLAIN

pytestmark = pytest.mark.browser

ID = "00123"
ASKS = "Hand-in waits"
WHOLE_RUN = 600_000  # milliseconds, for a busy computer
MODEL = PLAIN.replace("self.k, self.p = num_sampled, noise_dist", "self.k = num_sampled").replace(
    "super().__init__()", 'super().__init__()\n        self.register_buffer("p", noise_dist)'
)
BUILD = "model = Word2Vec(vocabulary_size, embed_size, num_sampled, noise_dist)\n"
TRAIN = f"""w2vlab.seed_everything(seed)
{BUILD}run = w2vlab.train(model, corpus, checkpoint="checkpoints/mine.pt")
w2vlab.plot_curve(run)"""
MAP = "vectors = w2vlab.WordVectors(model.a, corpus)\nw2vlab.plot_tsne(vectors, 50)"
LISTS = 'w2vlab.show_neighbors(vectors, "two")\nw2vlab.show_neighbors(vectors, "his")'


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """On a busy computer, torch's threads mostly wait for each other."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def course_option():
    return f"--course={fixed_root() / 'course.toml'}"


def lab_in(folder):
    """The tests' own term has only the assignment, and the lab opens on a lesson."""
    folder.mkdir(exist_ok=True)
    shutil.copy(min(ROOT.glob("notebooks/01_*.ipynb")), folder)
    return serving(folder.parent, "lab", folder.name, course_option())


def restart_and_run_all(page):
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    command(page, "notebook:run-all-cells")


def output_of(cell):
    return cell.locator(".jp-OutputArea")


def test_a_student_from_a_wrong_answer_to_full_marks(page, tmp_path):
    with lab_in(tmp_path / "我的 lab") as address:
        page.goto(f"{address}/?token=test")
        expect(page.locator("h1", has_text="Lesson 1")).to_be_visible()
        open_notebook(page, address, "Lab10.ipynb")
        expect(page.locator("mjx-container:visible").first).to_be_visible()

        id_cell = cell_with(page, 'student_id = ""')
        type_into(
            page,
            id_cell,
            f'import w2vlab\nstudent_id = "{ID}"\nseed = w2vlab.set_student(student_id)',
        )
        model, check = cell_with(page, "class Word2Vec"), cell_with(page, "check_model(Word2Vec)")
        type_into(page, model, MISTAKES["no correction"].answer)
        command(page, "notebook:run-all-cells")
        expect(check).to_contain_text("The correction term is missing", timeout=WHOLE_RUN)
        training = cell_with(page, "Build, train and plot")
        expect(bar := output_of(training)).to_contain_text("NotImplementedError")
        assert "correction term is missing" in validate(page)

        type_into(page, model, MODEL)
        type_into(page, training, TRAIN)
        type_into(page, cell_with(page, "Wrap the matrix"), MAP)
        type_into(page, cell_with(page, "One line for each"), LISTS)
        run(page, model)
        run(page, training)
        expect(bar).to_contain_text(re.compile(r" [1-9]\d+/8000"))
        earlier = bar.inner_text()
        expect(bar).not_to_have_text(earlier, use_inner_text=True)
        expect(bar.get_by_alt_text("The curve so far")).to_be_visible()
        command(page, "notebook:interrupt-kernel")
        expect(bar).to_contain_text("Training was stopped at step")

        restart_and_run_all(page)  # as task 2 says to
        expect(bar).to_contain_text("Going on from step", timeout=WHOLE_RUN)
        expect(hand_in := cell_with(page, "hand_in(student_id")).to_contain_text(
            ASKS, timeout=WHOLE_RUN
        )
        expect(bar.get_by_alt_text("Learning curve on sample")).to_be_visible()
        save(page)
        expect(hand_in).to_contain_text("Ready. Upload")
        assert "passes all the tests" in validate(page)

    copy = f"{tmp_path}/我的 lab/Lab10_{ID}.ipynb"
    assert main(["grade", copy, "--out", f"{tmp_path}/out", course_option()]) == 0
    row = read_grades(tmp_path / "out")[ID]
    assert (row["status"], row["total"]) == ("graded", "100")


def test_hand_in_tells_the_truth(page, tmp_path):
    notebook = with_id(nbformat.read(fixed_root() / "notebooks/Lab10.ipynb", 4), ID)
    answers = {"model": MODEL, "training": TRAIN, "tsne": MAP, "neighbor_lists": LISTS}
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    (folder := tmp_path / "lab").mkdir()
    nbformat.write(notebook, folder / "Lab10.ipynb")
    copy = folder / f"Lab10_{ID}.ipynb"

    with lab_in(folder) as address:
        open_notebook(page, address, "Lab10.ipynb")
        hand_in, model = cell_with(page, "hand_in(student_id"), cell_with(page, "class Word2Vec")
        said = output_of(hand_in)

        def save_when_asked(expected):
            expect(said).to_have_text(re.compile(f"{ASKS} for that.\\s*$"), timeout=WHOLE_RUN)
            save(page)
            expect(said).to_contain_text(expected)
            return said.inner_text()

        # The cell is run once.
        command(page, "notebook:run-all-cells")
        assert "would earn 20 of 20 points" in save_when_asked("Ready. Upload")

        # Text that is typed just after a save, in a notebook that was renamed while open.
        page.evaluate("jupyterapp.shell.currentWidget.context.rename('my work.ipynb')")
        save(page)
        late = {"cell_type": "markdown", "source": "Late"}
        page.evaluate("c => { jupyterapp.shell.currentWidget.model.sharedModel.addCell(c) }", late)
        run(page, hand_in)
        assert "Saved as my work.ipynb" in save_when_asked("Ready. Upload")
        assert nbformat.read(copy, 4).cells[-1].source == "Late"

        # The class is changed and saved, but not run.
        type_into(page, model, MODEL.replace(".mean()", ".sum()"))
        run(page, hand_in)
        printed = save_when_asked("is not the code that last ran")
        assert f"{copy.name} is from an earlier hand-in" in printed

        # A short run, and the vectors of an untrained model.
        type_into(page, model, MODEL)
        short = "import dataclasses\nshort = dataclasses.replace(corpus.recipe, steps=400)\n"
        short += f"{BUILD}w2vlab.plot_curve(w2vlab.train(model, corpus, short))\n{BUILD}"
        type_into(page, training := cell_with(page, "checkpoints/mine.pt"), short)
        restart_and_run_all(page)
        printed = save_when_asked("No copy was written")
        assert "would earn 10 of 20 points" in printed
        assert "Your run has 400 steps" in printed
        assert "steps=400" not in source_of(copy)

        # Autosave is switched on, and nobody else saves.
        type_into(page, training, TRAIN)
        command(page, "docmanager:toggle-autosave")
        restart_and_run_all(page)
        expect(said).to_contain_text("Ready. Upload", timeout=WHOLE_RUN)

    assert list(folder.glob("Lab10_*")) == [copy]
    assert main(["grade", str(copy), "--out", f"{tmp_path}/out", course_option()]) == 0
    assert read_grades(tmp_path / "out")[ID]["total"] == "100"


def source_of(path):
    return "\n".join(
        cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"
    )
