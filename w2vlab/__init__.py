"""The helper for the Word2Vec lab. `import w2vlab` gives all that the lessons use.

To see how it works, read corpus, pairs, noise, recipes, training, vectors and plots, in that order.
The public names are listed in __init__.pyi. A module is loaded when one of its names is first used.
"""

import contextlib as _contextlib
import sys as _sys

from labcheck import LabError

_WRONG_PYTHON = f"This lab needs Python 3.11 to 3.14, and this is Python {_sys.version.split()[0]}."
if _sys.version_info < (3, 11):  # noqa: UP036
    raise (LabError if "IPython" in _sys.modules else SystemExit)(_WRONG_PYTHON)


def _attach_names() -> None:
    import lazy_loader

    global __getattr__, __dir__, __all__
    __getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


# The set-up cell imports this package in order to install what is missing, lazy_loader included.
with _contextlib.suppress(ModuleNotFoundError):
    _attach_names()
