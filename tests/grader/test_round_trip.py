"""From each LMS's download to what it takes back, through the formgrader and a late download."""

import pytest
from classroom import work
from grader.export import lms_imports as imports
from grader.intake.lms_downloads import ADA, BO, CY, EXPORTS, LAYOUTS

PEOPLE = [ADA, BO, CY]


@pytest.mark.parametrize("system", EXPORTS)
def test_the_return_files_follow_the_marks(room, system):
    def files(person, content):
        return {LAYOUTS[system](person, f"Lab10_{person.student_id}.ipynb", 0): content}

    def sent():
        read = getattr(imports, f"{system}_marks", imports.plain_marks)
        marks = read((room.out / "return/marks.csv").read_bytes(), PEOPLE)
        return {person: mark for person, (mark, _) in marks.items()}

    room.grade(files(ADA, work()) | files(BO, work(open_part="report")), EXPORTS[system](PEOPLE))
    assert sent() == {ADA: 100}
    room.act(BO.student_id, "mark", "report", "7.5")
    assert sent() == {ADA: 100, BO: 87.5}
    room.grade(files(CY, work(0.5)))
    assert sent() == {ADA: 100, BO: 87.5, CY: 50}
    room.act(ADA.student_id, "flag", typed="on")
    assert sent() == {BO: 87.5, CY: 50}


def test_the_feedback_zip_is_packed_again_only_when_it_would_differ(room):
    files, archive = {f"Lab10_{ADA.student_id}.ipynb": work()}, room.out / "return/feedback.zip"
    room.grade(files)
    packed = archive.stat().st_mtime_ns
    room.grade(files)
    assert archive.stat().st_mtime_ns == packed
    room.act(ADA.student_id, "comment", "model", "Well done")
    assert b"Well done" in imports.plain_feedback(archive.read_bytes(), PEOPLE)[ADA]
    room.act(ADA.student_id, "flag", typed="on")
    assert not archive.exists()
