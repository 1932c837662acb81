import re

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
from support import read_grades

from autograder.cli import main
from autograder.tasks.word2vec.synthetic import PLAIN, WRONG

pytestmark = pytest.mark.browser


def test_a_student_from_a_wrong_answer_to_full_marks(page, tmp_path):
    with serving(tmp_path, "lab", "我的 lab") as address:
        page.goto(f"{address}/?token=test")
        expect(page.locator("h1", has_text="Lesson 1")).to_be_visible()
        open_notebook(page, address, "Lab10.ipynb")
        expect(page.locator("mjx-container:visible").first).to_be_visible()

        model, check = cell_with(page, "class Word2Vec"), cell_with(page, "check_model(Word2Vec)")
        type_into(page, model, WRONG["no correction"][0])
        command(page, "notebook:run-all-cells")
        expect(check).to_contain_text("The correction term is missing")
        training = cell_with(page, "Build, train and plot")
        expect(training.locator(".jp-OutputArea")).to_contain_text("NotImplementedError")
        assert "correction term is missing" in validate(page)

        type_into(page, model, PLAIN)
        type_into(
            page,
            training,
            "model = Word2Vec(vocabulary_size, embed_size, num_sampled, noise_dist)\n"
            'run = train(model, corpus, checkpoint="checkpoints/mine.pt")\nplot_curve(run)',
        )
        vectors = "vectors = WordVectors(model.a, corpus)\nplot_tsne(vectors)"
        type_into(page, cell_with(page, "Wrap the matrix"), vectors)
        lists = 'show_neighbors(vectors, "two")\nshow_neighbors(vectors, "his")'
        type_into(page, cell_with(page, "One line for each"), lists)
        run(page, model)
        run(page, training)
        bar = training.locator(".jp-OutputArea")
        expect(bar).to_contain_text(re.compile(r" [1-9]\d+/8000"))
        earlier = bar.inner_text()
        expect(bar).not_to_have_text(earlier, use_inner_text=True)
        expect(bar.get_by_alt_text("The curve so far")).to_be_visible()
        command(page, "notebook:interrupt-kernel")
        expect(bar).to_contain_text("Training was stopped at step")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        hand_in = cell_with(page, "hand_in(student_id")
        type_into(page, hand_in, 'hand_in(student_id="00123", lab="Lab10")')
        command(page, "notebook:run-all-cells")
        expect(bar).to_contain_text("Going on from step")
        expect(hand_in).to_contain_text("✗ Saved")
        expect(bar.get_by_alt_text("Learning curve on sample")).to_be_visible()
        save(page)
        run(page, hand_in)
        expect(hand_in).to_contain_text("Ready. Upload")
        assert "passes all the tests" in validate(page)

    assert (
        main(["grade", f"{tmp_path}/我的 lab/Lab10_00123.ipynb", "--out", f"{tmp_path}/out"]) == 0
    )
    row = read_grades(tmp_path / "out")["00123"]
    assert (row["status"], row["total"]) == ("graded", "100")
