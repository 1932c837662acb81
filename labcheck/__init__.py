"""What the students of any lab share with its grader: cells, ids, checks and compared questions.

You need not read this folder to do the lab. It needs no package that Jupyter does not bring.
"""


class LabError(Exception):
    """A problem that the user can mend. The message says how."""

    def _render_traceback_(self) -> "list[str]":
        # IPython shows this in place of a traceback through our code.
        return [str(self)]
