"""The lessons' drawings. How they are drawn is not part of any lesson."""

import lazy_loader as _lazy

__getattr__, __dir__, __all__ = _lazy.attach(
    __name__,
    submod_attrs={
        "_language": ["softmax_steps", "language_model"],
        "_window": ["sliding_window"],
        "_noise": ["real_or_noise", "noise_power"],
        "_step": ["rows_touched", "pull_and_push"],
        "maps": ["cosine_angles", "cosine_histograms", "maps_over_time", "made_up_groups"],
        "diagrams": ["window_diagram"],
    },
)
