"""The sections of the lessons that feedback points to. A test holds them to the lessons' headings."""

from autograder.marking.task import Section

_NCE, _TRAINING = "03_nce_derivation", "04_training"
_LOOKING, _CBOW = "05_tsne_and_neighbours", "06_cbow_and_analogies"

EASIER_QUESTION = Section(_NCE, 2, "Ask an easier question")
LOSS = Section(_NCE, 3, "The loss")
WHY_IT_WORKS = Section(_NCE, 4, "Why it works")
WHICH_NOISE = Section(_NCE, 5, "Which noise?")
BATCH_LOSS = Section(_NCE, 6, "The loss for a batch")
NEGATIVE_SAMPLING = Section(_NCE, 7, "Negative sampling")
BIAS = Section(_NCE, 9, "A bias absorbs the correction")
PULL_AND_PUSH = Section(_TRAINING, 2, "Pull and push")
TWO_LAYERS = Section(_TRAINING, 3, "Two layers")
HIGH_START = Section(_TRAINING, 4, "Why the loss starts so high")
CHEAP_STEP = Section(_TRAINING, 6, "A cheap step")
FULL_RUN = Section(_TRAINING, 7, "The full run")
COSINE = Section(_LOOKING, 1, "Cosine similarity")
NEIGHBORS = Section(_LOOKING, 3, "Nearest neighbours")
MAP = Section(_LOOKING, 4, "A map of the words")
ONE_MODEL = Section(_CBOW, 2, "One model for both")
