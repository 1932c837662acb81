# What lessons 6 to 9 use, in their order. lazy_loader and editors both read it.
# isort: skip_file
from . import drawings as drawings
from .stories import load_stories as load_stories, corpus_from_words as corpus_from_words
from .stories import save_checkpoint as save_checkpoint, load_checkpoint as load_checkpoint
from .evaluation import score_analogies as score_analogies, overall as overall
from .evaluation import score_similarity as score_similarity
from .comparisons import show_scores as show_scores, show_change as show_change
from .comparisons import show_ladder as show_ladder, show_against_chance as show_against_chance
from .fast import keep_chances as keep_chances, band_weights as band_weights
from .fast import block_batches as block_batches
from .fast import load_for_fast as load_for_fast, train_fast as train_fast
from .fast import recipe_for_effort as recipe_for_effort, FastRecipe as FastRecipe
from .own_text import load_my_text as load_my_text, export_folder as export_folder
from .explorer import explore as explore
from .export import save_word2vec as save_word2vec, save_projector as save_projector
from . import embedding_drawings as embedding_drawings
from .fast import tied_directions as tied_directions
from .embedding_results import show_methods as show_methods, show_search as show_search
from .embedding_results import saved_from_model as saved_from_model
from . import topics as topics
