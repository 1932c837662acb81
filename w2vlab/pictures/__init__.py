"""The lessons' drawings. How they are drawn is not part of any lesson."""

import lazy_loader as _lazy

__getattr__, __dir__, __all__ = _lazy.attach(
    __name__, submod_attrs={"diagrams": ["flow_diagram", "window_diagram"]}
)
