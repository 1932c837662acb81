"""How often the self-check's first message points at the term that a change of one token broke."""

import linecache
import multiprocessing
import re
from argparse import Namespace
from collections import Counter
from typing import Any

import torch

from tests.synthetic.one_token import Change, changes
from w2vlab.selfcheck.judge import judge_model
from w2vlab.selfcheck.probe import observe_model

SCORES, LOSSES = {"target_score", "noise_scores"}, {"target_loss", "noise_loss"}
# What a reader takes each message to be about. The first pattern that fits counts.
_ABOUT = {
    r"returns nothing|returned a value|returns several|last step": {"mean"},
    r"^The target's score|^The target's bias|other pairs' targets": {"target_score"},
    r"^Each noise word's score": {"noise_scores"},
    r"^Every score|^No bias|^The center words|very score needs": SCORES,
    r"correction.* target words and noise words": {"target_correction", "noise_correction"},
    r"correction.* target words|target words use log|^The target's correction": {
        "target_correction"
    },
    r"correction.* noise words|noise words use log": {"noise_correction"},
    r"^The whole loss": LOSSES | {"mean"},
    r"(loss of the|term for) target words and noise words": LOSSES,
    r"(loss of the|term for) target words": {"target_loss"},
    r"(loss of the|term for) noise words|over the noise words": {"noise_loss"},
}


def first_message(source: str, seed: int = 0) -> str | None:
    """None if the class is right, and empty if the check cannot tell."""
    linecache.cache["<cell>"] = (len(source), None, source.splitlines(True), "<cell>")
    names: dict[str, Any] = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional}
    exec(compile(source, "<cell>", "exec"), names)
    checks = judge_model(observe_model(names["Word2Vec"], seed), seed)
    if all(check.passed for check in checks):
        return None
    return next((f.text for check in checks if not check.is_unsure for f in check.faults), "")


def verdict(change: Change) -> tuple[str, str]:
    torch.set_num_threads(1)
    if (said := first_message(change.source)) is None:
        return "the same result", ""
    if quoted := re.search(r"\(at `(.*)`\)", said):
        is_there = quoted[1] == change.line
        return "an error at the changed line" if is_there else "an error at a later line", said
    about = next((terms for pattern, terms in _ABOUT.items() if re.search(pattern, said)), None)
    if about is None:
        return "no term named", said
    return "the wrong term named" if about & change.terms else "A RIGHT TERM BLAMED", said


def named_terms(_: Namespace) -> None:
    every, counts = list(changes()), Counter[str]()
    with multiprocessing.get_context("spawn").Pool() as pool:
        for change, (kind, said) in zip(every, pool.imap(verdict, every), strict=True):
            counts[kind] += 1
            if kind.startswith(("A RIGHT", "no term", "an error at a later")):
                print(f"{kind}: {change.line}\n    {said[:200]}")
    changed = counts.total() - counts.pop("the same result", 0)
    print(f"Of {len(every)} changes, {changed} change the result:")
    for kind, count in counts.most_common():
        print(f"  {kind}: {count} ({count / changed:.1%})")
