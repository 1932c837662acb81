"""`import w2vlab`."""

import subprocess
import sys

import pytest

import w2vlab


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_name_on_the_face_is_there():
    assert "train" in w2vlab.__all__
    assert all(getattr(w2vlab, name) for name in w2vlab.__all__)


def test_importing_loads_no_large_library():
    loaded = run_python("import sys, w2vlab; print(*sys.modules)").split()
    assert not {"numpy", "torch", "matplotlib", "IPython"} & set(loaded)


def test_the_set_up_cell_can_install_the_faces_own_loader():
    printed = run_python("""
import importlib.metadata as metadata, importlib, subprocess, sys, types
version = metadata.version
metadata.version = lambda name: version("absent-package" if name == "lazy_loader" else name)
sys.modules["lazy_loader"] = None
def pip(command, **_):
    del sys.modules["lazy_loader"]
    return types.SimpleNamespace(returncode=0)
subprocess.run = pip
importlib.import_module("w2vlab.environment").install_missing()
import w2vlab
print(w2vlab.load_corpus.__name__)
""")
    assert "Installing lazy_loader" in printed
    assert printed.endswith("load_corpus\n")


@pytest.mark.parametrize("version", [(3, 10, 9), (3, 15, 0)])
def test_an_unsupported_python_gets_one_line(version):
    code = f"""
import importlib, importlib.metadata as metadata, packaging.requirements, sys
sys.version_info, metadata.version = {version}, lambda _: metadata.distribution("absent-package")
try:
    importlib.import_module("w2vlab.environment").install_missing()
except (SystemExit, Exception) as stop:
    print(stop)
"""
    (line,) = run_python(code).splitlines()
    assert line.startswith("This lab needs Python 3.11 to 3.14")
