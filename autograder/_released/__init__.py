"""The grader's released modules, and where their names are now. Nothing here is used inside."""

_HOMES = {
    "cells": "tasks.nbgrader_cells",
    "class_marks": "core.task tasks.word2vec.judge",
    "cli": "_released.commands",
    "course": "_released.course core.course",
    "display": "core.outputs export.display",
    "execution": "authoring.execution",
    "gradebook": "_released.grading core.rows store.gradebook",
    "grading": "store.history pipeline",
    "identity": "intake.identity",
    "intake": "_released.intake core.submission",
    "layout": "authoring.layout",
    "leaks": "authoring.leaks",
    "marks": "_released.grading core.marks",
    "pages": "_released.grading tasks.word2vec.task",
    "program": "tasks.word2vec.answer core.program",
    "reference": "tasks.word2vec.reference",
    "release": "_released.authoring authoring.release",
    "report_marks": "tasks.report.judge",
    "retraining": "tasks.word2vec.retraining",
    "roster": "intake.roster",
    "rows": "_released.grading core.rows export.tables",
    "runner": "tasks.word2vec.probe isolation.runner",
    "sandbox": "isolation.sandbox",
    "site": "_released.authoring",
    "sources": "_released.course core.sources",
    "statements": "core.statements",
    "synthetic.answers": "tasks.word2vec.synthetic",
    "times": "core.times",
    "training": "train_command",
    "uploads": "intake.uploads",
    "workspace": "store.workspace",
}
MOVED = {
    f"autograder.{old}": [f"autograder.{home}" for home in homes.split()]
    for old, homes in _HOMES.items()
}
