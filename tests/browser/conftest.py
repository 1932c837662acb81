"""A Chromium page that reaches loopback only."""

import os
import shutil

import pytest
from support import ROOT

SCREENSHOTS = ROOT / "build" / "screenshots"


@pytest.fixture
def page(request):
    playwright = pytest.importorskip("playwright.sync_api")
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
