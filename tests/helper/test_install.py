"""Installing, starting and handing in."""

import ast
import os
import re
import subprocess
import sys
import types
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support import ROOT

from autograder.authoring.layout import package_files
from w2vlab import environment, install

POSIX_ONLY = {"fcntl", "resource", "pwd", "grp", "termios", "pty"}


def test_the_helper_needs_only_the_students_packages_and_nothing_posix():
    imported = set()
    for name, data in package_files("labcheck", "w2vlab").items():
        assert not re.search(rb"os\.(fork|killpg|getuid)|SIGALRM|SIGKILL|/tmp", data)
        for node in ast.walk(ast.parse(data if name.endswith(".py") else "")):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    assert not imported & POSIX_ONLY
    come_with_others = {
        "w2vlab",
        "labcheck",
        "scipy",
        "IPython",
        "traitlets",
        "packaging",
        "psutil",
    }
    listed = {one.name.replace("scikit-learn", "sklearn") for one in environment.requirements()}
    assert imported - sys.stdlib_module_names - come_with_others == listed
    assert "-r w2vlab/requirements.txt" in (ROOT / "notebooks/requirements.txt").read_text()


def test_only_missing_packages_are_installed(monkeypatch):
    commands = []
    wanted = [*environment.requirements(), Requirement("some-package")]
    monkeypatch.setattr(environment, "requirements", lambda: wanted)
    monkeypatch.setattr(
        subprocess, "run", lambda c, **_: commands.append(c) or types.SimpleNamespace(returncode=0)
    )
    environment.install_missing()
    assert [command[3:] for command in commands] == [["install", "--quiet", "some-package"]]


def test_a_package_that_is_too_old_is_named_with_its_remedy(monkeypatch, capsys):
    versions = {"torch": "2.5.1+cpu", "matplotlib": "3.10.0", "ipywidgets": "7.7.1"}
    monkeypatch.setattr("importlib.metadata.version", lambda name: versions.get(name, "99"))
    environment.install_missing()
    assert capsys.readouterr().out.endswith('%pip install "torch<3,>=2.6"\n')


@pytest.mark.parametrize("minor", range(9, 17))
def test_pip_stops_at_once_on_an_unsupported_python(minor):
    lines = (ROOT / "solutions/student/requirements.txt").read_text().splitlines()
    first = Requirement(next(line for line in lines if not line.startswith("#")))
    assert first.marker.evaluate({"python_version": f"3.{minor}"}) == (not 11 <= minor <= 14)


def test_students_get_the_licence():
    assert (
        package_files("labcheck", "w2vlab")["w2vlab/LICENSE.txt"] == (ROOT / "LICENSE").read_bytes()
    )


def write_wheel(folder, version):
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / f"torch-{version}-py3-none-any.whl", "w") as wheel:
        about = f"torch-{version}.dist-info"
        wheel.writestr("torch.py", f"print({version!r})")
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")


@pytest.mark.skipif(
    sys.platform != "linux" or Path("/proc/driver/nvidia").exists(), reason="no choice"
)
@pytest.mark.parametrize(("index", "build"), [("cpu", "2.13.0+cpu"), ("gone", "2.13.0")])
def test_the_cpu_build_is_taken_where_its_index_answers(tmp_path, server, index, build):
    folder, address, _ = server
    write_wheel(folder / "cpu/torch", "2.13.0+cpu")
    write_wheel(folder / "usual/torch", "2.13.0")
    venv.create(tmp_path / "new", with_pip=True)
    python = tmp_path / "new/bin/python"
    settings = {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_INDEX_URL": f"{address}/usual",
        "W2VLAB_TORCH_INDEX": f"{address}/{index}",
    }
    subprocess.run([python, "-m", "w2vlab.install", "torch"], cwd=ROOT, env=settings, check=True)
    assert subprocess.check_output([python, "-c", "import torch"], text=True).strip() == build


def test_an_interrupted_installation_is_finished(monkeypatch):
    installed = []
    monkeypatch.setattr(
        "importlib.metadata.requires", lambda name: ["absent-here"] if name == "torch" else []
    )
    monkeypatch.setattr(environment, "_install", installed.extend)
    environment.install_missing()
    assert installed == [Requirement("torch")]


def test_the_cpu_build_is_installed_with_the_users_options():
    given = [
        "--user",
        "-r",
        "all.txt",
        "--proxy",
        "http://127.0.0.1:9",
        "-c",
        "pins.txt",
        "numpy",
        "-q",
    ]
    kept = ["--constraint=pins.txt", "--proxy=http://127.0.0.1:9", "--user", "-q"]
    assert install._options_among(given) == kept
