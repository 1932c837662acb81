"""What a job may read, and the environment variables that it gets."""

import os
import site
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_SYSTEM = [
    *("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"),
    # Python opens these whenever it sees that they exist.
    *("/etc/mime.types", "/etc/apache2/mime.types"),
    # Where package managers keep the libraries that their Python links to.
    *("/nix/store", "/opt/homebrew", "/opt/local", "/home/linuxbrew/.linuxbrew"),
]
_PARTS_OF_A_PYTHON = ("bin", "lib", "lib64", "pyvenv.cfg")
_PASSED_ON = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@dataclass(frozen=True)
class View:
    """Of the paths that hold a file, the innermost decides whether it is shown or hidden."""

    python: str
    shown: tuple[str, ...]
    hidden: tuple[str, ...]  # only those inside a shown folder: nothing else needs hiding
    library_path: str

    @classmethod
    def of_this_python(cls, private: Iterable[Path]) -> "View":
        secrets = {path.resolve() for path in private if path.exists()}
        pythons = set[Path]()
        for folder in (Path(sys.prefix), Path(sys.base_prefix), *package_folders()):
            if folder.resolve() in secrets:  # as after `python -m venv .`
                pythons.update(folder / part for part in _PARTS_OF_A_PYTHON)
            else:
                pythons.add(folder)
        wanted = {*map(Path, _SYSTEM), *pythons, *(folder.resolve() for folder in pythons)}
        shown = sorted(path for path in wanted if os.path.exists(path))  # noqa: PTH110
        real = {path.resolve() for path in shown}
        hidden = sorted(path for path in secrets - real if real.intersection(path.parents))
        library_path = os.environ.get("LD_LIBRARY_PATH", "")
        return cls(sys.executable, tuple(map(str, shown)), tuple(map(str, hidden)), library_path)

    def environment(self, home: Path) -> dict[str, str]:
        variables = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        if self.library_path:
            variables["LD_LIBRARY_PATH"] = self.library_path
        return variables | {
            "OMP_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            # Or glibc gives each step's tensors back to the kernel, and asks for them again.
            "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
            "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
            "PATH": "/usr/bin:/bin",
            "HOME": str(home),
            "TMPDIR": str(home),
            "USER": "student",
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "CUDA_VISIBLE_DEVICES": "",
            "MPLBACKEND": "Agg",
            "TORCHDYNAMO_DISABLE": "1",  # torch.compile changes no result, and needs a compiler
        }


def package_folders() -> list[Path]:
    known = [*site.getsitepackages(), site.getusersitepackages()]
    on_path = [entry for entry in sys.path if entry in known or entry.endswith("-packages")]
    return [folder for folder in map(Path, dict.fromkeys(on_path)) if folder.is_dir()]
