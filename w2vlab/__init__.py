"""The helper for the Word2Vec lab. `import w2vlab` gives all that the lessons use.

To see how it works, read corpus, pairs, noise, recipes, training, vectors and plots, in that order.
"""

import lazy_loader as _lazy

from w2vlab._support import moved as _moved
from w2vlab._support import released as _released


class LabError(Exception):
    """A problem that the user can mend. The message says how."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through the helper's code.
        return [str(self)]


# In the order of the lessons. A module is loaded when one of its names is first used.
__getattr__, __dir__, __all__ = _lazy.attach(
    __name__,
    submodules=["pictures", "extras"],
    submod_attrs={
        "_support.checks": ["check"],
        "_support.figures": ["new_figure", "show"],
        "corpus": ["load_corpus"],
        "pairs": ["pair_batches"],
        "noise": ["noise_distribution", "draw_noise"],
        "training": ["seed_everything", "train", "sgd_step"],
        "plots": ["plot_curve", "plot_tsne"],
        "vectors": ["WordVectors", "show_neighbors", "save_vectors", "load_vectors"],
        "selfcheck": ["check_model"],
        "_support.handin": ["hand_in"],
    },
)
_moved.keep_importable(_released.MOVED)
