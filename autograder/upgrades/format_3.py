"""Format 3 named students by id, and kept no items with a mark and no list of its files."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from autograder.core.decisions import Decision, Decisions, Kind
from autograder.core.record import student_key
from autograder.core.rubric import Given, Item, read_item
from autograder.files import OurFiles
from autograder.store.journal import LINE
from autograder.store.ledger import Ledger
from autograder.store.rubrics import Rubrics, item_topic
from autograder.store.state import FORMAT_VERSION, State

Stored = dict[str, Any]
_DIGEST = "[0-9a-f]{64}"


def state_from(stored: Stored) -> State:
    students = stored["students"]
    first_keys = {
        one["student_id"]: student_key(one["uploads"][-1]["submission"]["student_id"])
        for one in students
        if one["uploads"]
    }
    stored["rulebook"]["marker_hash"] = stored["rulebook"]["tests"]
    for record in students:
        record["keys"] = [key := student_key(record["student_id"])]
        for upload in record["uploads"]:
            upload |= {"ids": [upload["id"]], "first_key": key}
            if marking := upload["marking"]:
                marking["marker_hash"] = marking["tests"]
                for doubt in marking["class_doubts"]:
                    doubt["key"] = _doubt_key(doubt["key"], first_keys)
    return State.model_validate(stored | {"format_version": FORMAT_VERSION})


def decisions_from(
    lines: Iterable[Stored], state: State, known: Collection[str] = ()
) -> list[Decision]:
    """Those that are not `known`, and a new entry for each mark that its items have moved since."""
    entries = sorted((_entry(line, state) for line in lines), key=lambda one: one.order)
    ledger = Ledger(state, Decisions(entries))
    holders = {u.id: case for case in ledger.people.by_id.values() for u in case.uploads}
    first_keys = {
        c.student_id: c.upload.first_key for c in ledger.people.by_id.values() if c.upload
    }
    found, last_totals, changed_items = list[Decision](), dict[str, str](), list[Decision]()
    for entry in entries:
        case = holders.get(entry.upload) or ledger.people.by_key.get(entry.student)
        if entry.kind is Kind.ITEM:
            changed_items.append(entry)
        elif entry.kind is Kind.TOTAL:
            before, last_totals[entry.student] = last_totals.get(entry.student), entry.id
            entry = replace(entry, part="", follows=(before,) if before else ())
        elif entry.kind is Kind.SETTLED:
            entry = replace(entry, part=_doubt_key(entry.part, first_keys))
        elif (
            entry.new.startswith("[")
            and entry.kind is Kind.MARK
            and case
            and entry.part in ledger.parts
        ):
            part, then = ledger.entries.part(case, entry.part), Decisions(changed_items)
            items = _with_changed_checks(Rubrics(ledger.rules, then).items(part), entry, then)
            entry = replace(entry, items=items)
            if entry.id not in known and entry.id in {
                one.id for one in ledger.decisions.current_of(Kind.MARK)
            }:
                found += _as_it_stood(entry, ledger.rubrics.items(part), ledger.decisions)
        found += [] if entry.id in known else [entry]
    return found


def list_files(files: OurFiles, ledger: Ledger, has_roster: bool = False) -> None:
    """For a folder that has no list. Only the names that we gave are taken to be ours."""
    lab, ids = re.escape(ledger.rules.name), ledger.people.by_id
    student = "|".join(map(re.escape, ids))
    record = (
        rf"\.gitignore|(backup/)?(state\.json|decisions\.jsonl)|gradebook\.db|(state\.json|gradebook\.db)\.damaged-\d{{19}}"
        rf"|uploads/{_DIGEST}\.(ipynb|py)|results/[0-9a-f]{{16}}/{_DIGEST}\.\w+|results/feedback(-\d+)?\.zip"
        + (r"|roster\.csv" if has_roster else "")
    )
    made = (
        rf"class\.html|grades\.(csv|xlsx)|ignored\.csv|nbgrader_config\.py|source/{lab}/{lab}\.ipynb"
        rf"|return/(marks\.csv|feedback(-\d\d?)?\.zip)|logs/({student})\.log|autograded/[^/]+/{lab}/{lab}\.ipynb"
    )
    for name in files.others():
        finished = re.sub(r"(?<![^/])\.[0-9a-f]{8}-", "", name)  # a scratch file's own name
        page = re.fullmatch(r"feedback/([^/]+)\.html", finished)
        is_page = page and page[1] in ids
        if re.fullmatch(record, finished):
            files.claim(name)
        elif is_page or re.fullmatch(made, finished):
            files.adopt(name)
        if finished != name:
            files.remove(name)


def _entry(line: Stored, state: State) -> Decision:
    entry = LINE.validate_python(line)
    entry = replace(
        entry, student=entry.student and student_key(entry.student), student_id=entry.student
    )
    match entry.kind:
        case Kind.MEMBERS:
            # It counted only for its student's last upload, and was about whoever handed that in.
            senders = [
                one for one in state.students if one.uploads and one.uploads[-1].id == entry.upload
            ]
            part, student = ("", senders[0].keys[0]) if senders else (entry.upload, entry.student)
            return replace(entry, new=_with_keys(entry.new), part=part, student=student)
        case Kind.OWNER:
            return replace(entry, new=_with_keys(entry.new))
        case Kind.ERASED if entry.new:
            return replace(entry, new=entry.student)
        case Kind.FLAG:
            return replace(entry, upload="")
        case Kind.ITEM:
            return replace(
                entry, out_of=state.rulebook.rules.points.get(entry.part.partition(" ")[0])
            )
    return entry


def _with_keys(ids: str) -> str:
    return " ".join(f"{student_key(one)}={one}" for one in ids.split("+") if one)


def _doubt_key(key: str, first_keys: dict[str, str]) -> str:
    name, _, student_id = key.partition(":")
    return (
        f"{name}:{first_keys[student_id]}"
        if name == "shared_run" and student_id in first_keys
        else key
    )


def _with_changed_checks(
    items: list[Item], mark: Decision, decisions: Decisions
) -> tuple[Item, ...]:
    """The points of an automatic check could be changed in the formgrader too."""
    changes = (decisions.value(item_topic(mark.part, item.id)) for item in items)
    return tuple(
        replace(item, points=read_item(change)[0] * (mark.out_of or 0)) if change else item
        for item, change in zip(items, changes, strict=True)
    )


def _as_it_stood(mark: Decision, today: list[Item], decisions: Decisions) -> Iterator[Decision]:
    """A mark followed its items at once, so it is given again at what it last came to."""
    given, most, last = (
        Given.read(mark.new),
        mark.out_of or 0,
        _with_changed_checks(today, mark, decisions),
    )
    total = given.total(last, most)
    if given.lacks(today) or total == given.total(mark.items, most) == given.total(today, most):
        return
    if total != given.total(today, most):
        points = sum(item.points for item in today if item.id in (given.ticked or ()))
        given = replace(given, points=round(total - points, 2))
    again = replace(
        mark,
        new=given.stored,
        items=tuple(today),
        follows=(mark.id,),
        reason="its items had changed",
    )
    yield replace(
        again, when=max(one.when for one in decisions.current_of(Kind.ITEM) or [mark])
    ).with_shared_id()
