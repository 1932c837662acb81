"""Drive real JupyterLab as a user would. Run these tests with `make test-browser`."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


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
        "docmanager-extension/plugin": '{"autosave": false, "autosaveInterval": 3}',
    }.items():
        (settings / name).parent.mkdir(parents=True, exist_ok=True)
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
