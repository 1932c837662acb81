"""One file for each LMS, with one subclass of `Lms`. A new file is found by itself."""

import functools
import importlib
import pkgutil
from collections import Counter
from collections.abc import Iterable

from autograder.core.roster import Roster
from autograder.core.submission import Submission
from autograder.intake.lms.base import Lms


@functools.cache
def systems() -> dict[str, Lms]:
    """By name. Those whose file names cannot be mistaken come first."""
    found = [
        thing()
        for module in pkgutil.iter_modules(__path__, f"{__name__}.")
        for thing in vars(importlib.import_module(module.name)).values()
        if isinstance(thing, type) and issubclass(thing, Lms) and thing.__module__ == module.name
    ]
    return {lms.system: lms for lms in sorted(found, key=lambda lms: lms.lookalike)}


def recognise(submissions: Iterable[Submission], roster: Roster) -> Lms:
    """Where most of the work came from, or else the roster."""
    handed_in = [submission for submission in submissions if submission.file]
    votes = Counter(
        next((name for name, lms in systems().items() if lms.key(submission)), "")
        for submission in handed_in
    )
    # A few names that only look like an LMS's do not outvote a plain download.
    for name, count in votes.most_common():
        if name and (not systems()[name].lookalike or 2 * count >= len(handed_in)):
            return systems()[name]
    return systems().get(roster.system, Lms())
