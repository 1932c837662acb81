"""Each person ends with exactly one row, under the right id or in review."""

import tempfile
from pathlib import Path

import pytest
from grader.intake.lms_downloads import (
    EXPORTS,
    LAYOUTS,
    Person,
    by_id,
    moodle_worksheet,
    plain_list,
    take_in,
)
from hypothesis import given, settings
from hypothesis import strategies as st

WORDS = [
    "Ada",
    "Bo",
    "Mei-Ling",
    "van Dam",
    "Müller",
    "O'Hara",
    "範例",
    "生",
    "Late",
    "Team3",
    "A - B",
]
TOKENS = ["CS410100", "20261018", "2026-10-18", "Fall2026", "1141", "410100", "11410CS410100"]
LOGINS = ["ada", "a_example", "bo.sample", "x"]
SCHEMES = ["9{:08}", "B1{:07}", "0{:07}", "2023{:06}"]


@st.composite
def classes(draw, least=1):
    size = draw(st.integers(least, 6))

    def distinct(things):
        return draw(st.lists(things, min_size=size, max_size=size, unique=True))

    scheme = draw(st.sampled_from(SCHEMES))
    logins = distinct(st.builds("{}{}".format, st.sampled_from(LOGINS), st.integers(0, 99)))
    numbers, serials = distinct(st.integers(10, 999_999)), distinct(st.integers(100_000, 999_999))
    names = [draw(st.tuples(*[st.sampled_from(WORDS)] * 2)) for _ in range(size)]
    return [
        Person(scheme.format(serial), *name, login, number)
        for serial, name, login, number in zip(serials, names, logins, numbers, strict=True)
    ]


def stems(student_id, token):
    return [
        f"Lab10_{student_id}",
        f"Lab10_{token}_{student_id}",
        f"{token}_{student_id}_Lab10",
        f"lab10-{student_id}-{token}",
    ]


def rows_of(people, files, roster):
    """Each person's one row. The same download again must give the same rows and doubts."""
    with tempfile.TemporaryDirectory() as folder:
        rows = by_id(take_in(Path(folder), files, roster))
        assert by_id(take_in(Path(folder), files, roster, list(rows.values()))) == rows
    authors = [files[row.file].split()[1] for row in rows.values()]
    assert sorted(authors) == sorted(person.student_id for person in people)
    return dict(zip(authors, rows.values(), strict=True))


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=15)
@given(people=classes(), token=st.sampled_from(TOKENS), data=st.data())
def test_an_lms_download(layout, people, token, data):
    system, files, careful = layout.split()[0], {}, set()
    for person in people:
        typed = data.draw(st.sampled_from([person, person, person, None, people[0]]))
        names = stems(typed.student_id, token) if typed else ["Lab10", f"Lab10_{token}", "my work"]
        stem = data.draw(st.sampled_from(names))
        for attempt in range(data.draw(st.integers(1, 2))):
            path = LAYOUTS[layout](person, f"{stem}{' (1)' * attempt}.ipynb", attempt)
            files[path] = f"answer {person.student_id} {attempt}"
        files[LAYOUTS[layout](person, "IMG_0412.png", 0)] = "picture"
        careful |= {person.student_id} if typed == person else set()
    rosters = [b"", plain_list(people), EXPORTS[system](people)]
    roster = data.draw(st.sampled_from(rosters + [moodle_worksheet(people)] * (system == "moodle")))
    rows = rows_of(people, files, roster)
    typable = {people[0].student_id, *[token] * (not careful)}
    for person in people:
        row = rows[person.student_id]
        right = {person.student_id}
        if b"Participant" in roster and b"ID number" not in roster:
            right.add(person.login.replace(".", "-"))  # the worksheet has nothing better
        # Without the LMS's key in the roster, nothing can expose a number that only one has typed.
        unseen = person.student_id not in careful and row.student_id in row.file
        unseen &= row.student_id not in careful and (
            roster != rosters[2] or system == "brightspace"
        )
        assert row.student_id in right or row.doubts or (unseen and row.student_id in typable)
    if len(careful) == len(people) and roster == rosters[2]:
        assert not any(row.doubts for row in rows.values())


@given(people=classes(least=2), token=st.sampled_from(TOKENS), data=st.data())
def test_a_download_from_no_lms(people, token, data):
    style, folder = data.draw(st.integers(0, 3)), data.draw(st.sampled_from(["", f"{token}/"]))
    files = {}
    for person in people:
        stem = stems(person.student_id, token)[style]
        for attempt in range(data.draw(st.integers(1, 2))):
            files[f"{folder}{stem}{' (1)' * attempt}.ipynb"] = (
                f"answer {person.student_id} {attempt}"
            )
    rows = rows_of(people, files, data.draw(st.sampled_from([b"", plain_list(people)])))
    assert all(row.student_id == author and not row.doubts for author, row in rows.items())
