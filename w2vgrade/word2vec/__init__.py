"""The Word2Vec class: its exact loss, and a short training run."""
