"""What only lessons 6 and 7 use."""

import lazy_loader as _lazy

__getattr__, __dir__, __all__ = _lazy.attach(
    __name__,
    submod_attrs={
        "stories": ["load_stories"],
        "evaluation": ["score_analogies", "score_similarity", "overall"],
        "fast": ["load_for_fast", "train_fast"],
        "explorer": ["explore"],
        "export": ["save_word2vec", "save_projector"],
    },
)
