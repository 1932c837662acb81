"""The names under which a class may ask for the lab's settings."""

STUB_ARGUMENTS = ["vocabulary_size", "embed_size", "num_sampled", "noise_dist"]

_SPELLINGS = {
    "vocabulary_size": "vocab_size n_vocab num_words n_words",
    "embed_size": "embedding_size embedding_dim embed_dim emb_size emb_dim",
    "num_sampled": "num_samples n_samples num_negatives num_neg num_noise",
    "noise_dist": "noise_distribution noise_probs p_noise",
    "batch_size": "",
    "device": "",
    "word_count": "word_counts",
    "count": "",
    "word_to_id": "",
    "id_to_word": "",
    "corpus": "",
    "recipe": "",
}
_SETTINGS = {name: key for key, others in _SPELLINGS.items() for name in (key, *others.split())}


# Too short to be sure of as globals, but clear as arguments.
_SHORT = {"v": "vocabulary_size", "d": "embed_size", "dim": "embed_size", "k": "num_sampled"}


def argument_named(name: str) -> str | None:
    return setting_named(name) or _SHORT.get(name.lower())


def setting_named(name: str) -> str | None:
    return _SETTINGS.get(name.lower())
