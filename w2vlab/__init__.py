"""The helper for the Word2Vec lab. Import from the module that you need.

corpus, pairs, recipes   text to word ids, word ids to batches, and the sizes to train with
noise, training          noise words and the training loop
vectors, plots           neighbours, cosine similarity and figures
checks, handin           instant feedback on exercises, your model and your hand-in
"""


class LabError(Exception):
    """A problem that the user can mend. The message says how."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through the helper's code.
        return [str(self)]
