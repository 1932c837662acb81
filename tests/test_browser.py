"""Real JupyterLab and the real formgrader, in Chromium. Run with `make test-browser`."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from support import ROOT, notebook_of, read_grades

from autograder.cli import main
from autograder.synthetic.answers import PLAIN, WRONG

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=120_000)
pytestmark = pytest.mark.browser
SCREENSHOTS = ROOT / "build" / "screenshots"


@pytest.fixture
def page(request):
    names = [os.environ.get("CHROMIUM", "chromium"), "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Install Chromium, or set CHROMIUM to its path."
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=[*quiet, only_loopback])
        page = browser.new_page(viewport={"width": 1300, "height": 1100})
        yield page
        page.screenshot(path=SCREENSHOTS / f"{request.node.name}.png")
        browser.close()


@contextlib.contextmanager
def serving(tmp_path, *arguments):
    """Run `w2vlab lab` or `w2vlab formgrader`, and end it with Ctrl+C as a user would."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--IdentityProvider.token=test",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    settings = tmp_path / "jupyter/lab/user-settings/@jupyterlab"
    for name, text in {
        "notebook-extension/tracker": '{"windowingMode": "none"}',
        "apputils-extension/notification": '{"fetchNews": "false"}',
    }.items():
        (settings / name).parent.mkdir(parents=True)
        (settings / f"{name}.jupyterlab-settings").write_text(text)
    command = [sys.executable, "-m", "autograder", *arguments, *(f"--jupyter={o}" for o in options)]
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "jupyter")}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.send_signal(signal.SIGINT)


def command(page, name, **arguments):
    page.evaluate("([n, a]) => { jupyterapp.commands.execute(n, a); }", [name, arguments])


def open_notebook(page, address, name):
    page.goto(f"{address}/lab/tree/{name}?token=test&reset")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'",
        timeout=120_000,
    )


def cell_with(page, text):
    editor = page.locator(".cm-content", has_text=text)
    found = page.locator(".jp-CodeCell:visible", has=editor).first
    return page.locator(".jp-Cell:visible").nth(
        int(found.get_attribute("data-windowed-list-index"))
    )


def type_into(page, cell, text):
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def run(page, cell):
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+Enter")


def save(page):
    page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => true)")


def validate(page):
    page.get_by_text("Validate", exact=True).click()
    dialog = page.locator(".jp-Dialog")
    expect(dialog).to_contain_text("Validation Results")
    text = dialog.inner_text()
    dialog.get_by_role("button", name="OK").click()
    return text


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


def test_every_formula_renders_and_the_explorer_answers(page, tmp_path):
    (tmp_path / "lab").mkdir()
    source = (
        "from w2vlab import explorer, fast\n"
        'explorer.explore(fast.train_fast(fast.load_for_fast())[0], "france")'
    )
    notebook = nbformat.read(ROOT / "notebooks/Lab10.ipynb", 4)
    notebook.cells = [nbformat.v4.new_code_cell(source)]
    nbformat.write(notebook, tmp_path / "lab/explorer.ipynb")
    with serving(tmp_path, "lab") as address:
        for lesson in sorted((ROOT / "notebooks").glob("0*.ipynb")):
            open_notebook(page, address, lesson.name)
            expect(page.locator("h2:visible", has_text="Summary")).to_be_attached()
            expect(page.locator(".jp-RenderedMarkdown:visible", has_text="$")).to_have_count(0)
            expect(page.locator("mjx-merror")).to_have_count(0)

        open_notebook(page, address, "explorer.ipynb")
        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        command(page, "notebook:run-all-cells")
        expect(page.locator(".widget-output .gtitle")).to_contain_text("france →")
        for query, shown in [("frannce", "Close spellings"), ("king - man + woman", "woman →")]:
            page.get_by_label("Query").fill(query)
            page.get_by_label("Query").press("Enter")
            expect(page.locator(".widget-output")).to_contain_text(shown)
        page.locator(".widget-output .scatterlayer .point").first.hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text("cosine")


def test_a_ta_overrides_a_mark_in_the_formgrader(page, tmp_path):
    (tmp_path / "Lab10_007.ipynb").write_bytes(notebook_of(PLAIN))
    regrade = ["grade", f"{tmp_path}/Lab10_007.ipynb", "--out", f"{tmp_path}/grading"]
    assert main(regrade) == 0
    with serving(tmp_path, "formgrader") as address:
        page.goto(f"{address}/?token=test")
        page.get_by_text("Submission #1").click()
        expect(page.get_by_text("REVIEW: judge curve")).to_be_visible()
        page.wait_for_load_state("networkidle")
        for box, text in [("input#report_test", "12.5"), ("#model-comment", "Nice <b>plots</b>")]:
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(box).fill(text)
                page.locator(box).blur()

    after_closing = read_grades(tmp_path / "grading")["007"]
    assert (after_closing["status"], after_closing["total"]) == ("graded", "92.5")
    assert main(regrade) == 0
    assert read_grades(tmp_path / "grading")["007"] == after_closing
    page.goto(Path(tmp_path, "grading/feedback/007.html").as_uri())
    expect(page.get_by_text("Nice <b>plots</b>")).to_be_visible()
