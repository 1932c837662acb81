# The helper's public face, in the order of the lessons. lazy_loader and editors both read it.
# isort: skip_file
from ._support.exercises import check as check
from ._support.figures import new_figure as new_figure, show as show
from . import pictures as pictures
from .corpus import load_corpus as load_corpus
from .pairs import pair_batches as pair_batches
from .noise import noise_distribution as noise_distribution, draw_noise as draw_noise
from .training import seed_everything as seed_everything, train as train, sgd_step as sgd_step
from .training import FunctionModel as FunctionModel
from ._support.cores import share_cores as share_cores
from ._support.rows import make_sparse as make_sparse
from .plots import plot_curve as plot_curve, plot_tsne as plot_tsne
from .plots import tsne_points as tsne_points
from .vectors import WordVectors as WordVectors, show_neighbors as show_neighbors
from ._support.word_groups import known_words as known_words, group_score as group_score
from .vectors import save_vectors as save_vectors, load_vectors as load_vectors
from .selfcheck.student import set_student as set_student
from .selfcheck import check_model as check_model
from .own_results import record_curve as record_curve, record_map as record_map
from .own_results import record_neighbors as record_neighbors
from .handin import hand_in as hand_in
from . import extras as extras

class LabError(Exception):
    def _render_traceback_(self) -> list[str]: ...

_WRONG_PYTHON: str

def _attach_names() -> None: ...
