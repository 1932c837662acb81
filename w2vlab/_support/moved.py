"""Keep released import paths working after their code has moved."""

import importlib
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# A released module, and the modules that hold its names now. The first that has a name wins.
Table = Mapping[str, Sequence[str]]


class _Split(ModuleType):
    """A constant that is set on the old module is set where it is read now."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        for home in _FINDER.table[self.__name__] if name.isupper() else []:
            if name in (names := vars(importlib.import_module(home))):
                names[name] = value


class _Forwarding(SourceFileLoader):
    """Loads a module that looks for the names it lacks in their new homes."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        homes = _FINDER.table[self.name]

        def forward(name: str) -> Any:
            if name == "__all__":
                names = {
                    *vars(module),
                    *(n for h in homes for n in dir(importlib.import_module(h))),
                }
                return sorted(known for known in names if not known.startswith("_"))
            for home in [] if name.startswith("_") else homes:
                if hasattr(found := importlib.import_module(home), name):
                    return getattr(found, name)
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")

        vars(module)["__getattr__"], module.__class__ = forward, _Split
        if self.path in homes and len(homes) == 1:  # moved whole, so patches reach it too
            sys.modules[self.name] = importlib.import_module(self.path)


class _Gone(_Forwarding):
    """For a module with no file left. `python -m` runs its last home."""

    def get_code(self, fullname: str) -> Any:
        run = f"__import__('runpy').run_module({self.path!r}, run_name='__main__')"
        return compile(f"if __name__ == '__main__': {run}", fullname, "exec")


class _Finder:
    table: dict[str, Sequence[str]] = {}

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in self.table:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _Forwarding(name, spec.origin)
            return spec
        return ModuleSpec(name, _Gone(name, self.table[name][-1]))


_FINDER = _Finder()


def keep_importable(table: Table) -> None:
    _FINDER.table.update(table)
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
