"""Read what formats 1 and 2 stored. They kept a reason for review as its sentence."""

import re
from dataclasses import asdict
from typing import Any

from autograder.core.reasons import Concern, Reason
from autograder.intake.labels import filed

Stored = dict[str, Any]

# The sentences as they were stored, so this table never changes with today's wording.
_KEYS = {
    Concern.IDENTITY: {
        "no_id_in_path": "no student id in the file's path",
        "misfiled": "the LMS filed it under {}, but its name says {}",
        "word_as_id": "the id is just a word in its name",
        "folder_as_id": "the id is just a folder's name",
        "several_ids": "by its name, the id may be {}",
        "course_code": "{} may be a course's code, not a student's id",
        "short_id": "{} is too short for an id",
        "lms_own_id": "the id may be the LMS's {}, not the student's",
        "anothers_number": "the roster has this upload's number under another name",
        "anothers_id": "the roster has {} under another name than the LMS",
        "contested_id": "its name says {}, as another student's upload does",
        "different_answer": "a different answer with this id is in {}",
        "id_given_away": "the roster now gives this id to another row",
        "two_senders": "another LMS user handed in the same file with this id: {}",
        "replaces_anothers": "it replaces {}, which another LMS user handed in",
        "also_anothers": "the same file is now also {}'s",
    },
    Concern.NOT_ON_ROSTER: {"not_on_roster": "the id is not on the roster"},
    Concern.SHARED_RUN: {"shared_run": "saved results in common with {}"},
    Concern.REPLACED: {
        "passed_over": "a later download has {} ({}); the marks are still for {}",
        "earns_less": "it earns less than the upload that it replaced, and no hand-in time says "
        "which is the later",
    },
    Concern.LATENESS: {
        "late_without_time": "the LMS marked it late, but the hand-in time is unknown",
        "time_borrowed": "this upload has no hand-in time but that of the one before",
        "dated_again": "the same file was dated {} before, and is now dated {}; the first counts",
        "unreadable_time": "{}: {}",
    },
}


def upgraded_state(state: Stored) -> Stored:
    """A folder of format 1 stays marked so until its gradebook has been read."""
    if state["format_version"] == 1:
        for submission in state["submissions"]:
            found = filed(tuple(submission["file"].split("/")))
            submission["lms"] = asdict(found.label.key) if found else None
        state["dockets"] = {s["student_id"]: {"result": s["digest"]} for s in state["submissions"]}
    records = list(state["dockets"].values())
    if state["format_version"] == 2:
        state["format_version"] = 3
        for record in records:
            record["settled"] = [_doubt(sentence).key for sentence in record["settled"]]
    others = [other for record in records for other in record.get("others", [])]
    for holder in (*state["submissions"], *records, *others):
        holder["doubts"] = [
            one if isinstance(one, dict) else _doubt(one) for one in holder.get("doubts", [])
        ]
    return state


def upgraded_result(result: Stored) -> Stored:
    if "evidence" not in result:  # format 1 kept it beside the other fields
        result["evidence"] = {
            name: result[name] for name in ("losses", "neighbors") if name in result
        }
    for mark in result["marks"].values():
        review = mark["review"]
        if review and isinstance(review[0], str):
            text, concern, *evidence = review if isinstance(review, list) else [review, ""]
            mark["review"] = [
                Reason(f"stored:{text}", _concern(concern, Concern.BY_EYE), text, tuple(evidence))
            ]
        mark["review"] = mark["review"] or []
        mark["faults"] = [_finding(fault) for fault in mark["faults"]]
    return result


def _finding(stored: Stored | list[str] | str) -> Stored:
    if isinstance(stored, dict):
        return stored
    text, title = stored if isinstance(stored, list) else (stored, "")
    return {"key": "stored", "text": text, "title": title}


def _doubt(stored: list[str] | str) -> Reason:
    text, named, *evidence = stored if isinstance(stored, list) else [stored, ""]
    for concern, sentences in _KEYS.items():
        for name, sentence in sentences.items():
            if found := re.fullmatch(
                re.escape(sentence).replace(r"\{\}", "(.*?)"), text, re.DOTALL
            ):
                return Reason(
                    ":".join([name, *found.groups()]),
                    _concern(named, concern),
                    text,
                    tuple(evidence),
                )
    return Reason(f"stored:{text}", _concern(named, Concern.IDENTITY), text, tuple(evidence))


def _concern(stored: str, otherwise: Concern) -> Concern:
    return Concern(stored) if stored in list(Concern) else otherwise
