"""What only lessons 6 to 8 use. `__init__.pyi` lists it."""

import lazy_loader as _lazy

__getattr__, __dir__, __all__ = _lazy.attach_stub(__name__, __file__)
