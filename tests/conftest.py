import functools
import http.server
import os
import threading
from pathlib import Path

import nbformat
import pytest
from classroom import Classroom
from filelock import FileLock
from fixed_term import copy_of_term, fixed_root
from hypothesis import settings
from written import WrittenLab

from autograder.authoring.execution import execute
from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from autograder.course.sources import assignment
from w2vlab.corpus import load_corpus

ROOT = Path(__file__).parents[1]
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def course():
    return load_course(fixed_root())


@pytest.fixture(scope="session")
def marker(course):
    return marker_of(course)


@pytest.fixture(scope="session")
def corpus():
    return load_corpus("sample", 500)


@pytest.fixture(scope="session")
def solved(course, tmp_path_factory):
    """The solved assignment with its outputs. It is run once, whichever worker asks first."""
    base = tmp_path_factory.getbasetemp()
    path = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "solved.ipynb"
    with FileLock(f"{path}.lock"):
        if not path.exists():
            nbformat.write(execute(assignment(course), tmp_path_factory.mktemp("run")), path)
    return nbformat.read(path, as_version=4)


@pytest.fixture
def pack(tmp_path):
    """A copy of the course that a test may edit."""
    return copy_of_term(tmp_path / "pack")


@pytest.fixture
def server(tmp_path):
    """A web server on loopback: its folder, its address, and the paths asked for."""
    folder, asked = tmp_path / "served", []
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.02,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{httpd.server_port}", asked
        httpd.shutdown()


@pytest.fixture
def room(tmp_path, pack, monkeypatch):
    return Classroom(tmp_path, pack, monkeypatch)


@pytest.fixture
def lab(room, monkeypatch):
    return WrittenLab(room, monkeypatch)
