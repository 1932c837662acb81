"""Synthetic downloads and exports, laid out as each LMS writes them."""

import csv
import io
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
from support import zip_of

from autograder.core.calendar import Calendar
from autograder.core.roster import Roster
from autograder.core.settings import Late, Limits
from autograder.core.submission import Progress
from autograder.intake.choice import Intake
from autograder.intake.roster import read_roster
from autograder.intake.uploads import Unpacker

CALENDAR = Calendar(ZoneInfo("Asia/Taipei"), datetime(2026, 10, 21, 23, 59), {}, Late())


@dataclass(frozen=True)
class Person:
    student_id: str
    first: str
    last: str
    login: str
    number: int  # the LMS's own

    @property
    def name(self):
        return f"{self.first} {self.last}"


ADA = Person("900000001", "Ada", "Example", "aexample", 70412)
BO = Person("900000002", "Bo", "Sample", "bsample", 70413)
CY = Person("900000003", "Cy", "Specimen", "cspecimen", 70414)


def _canvas(person, file, attempt):
    name = "".join(c for c in f"{person.last}{person.first}".lower() if c.isalnum() or c == "_")
    attachment = person.number * 1000 + attempt * 100 + len(file)
    return f"{name}_{person.number}_{attachment}_{file}"


LAYOUTS = {
    "moodle": lambda p, file, n: f"{p.name}_{p.number}_assignsubmission_file/{file}",
    "moodle 3": lambda p, file, n: f"{p.name}_{p.number}_assignsubmission_file_/{file}",
    "moodle flat": lambda p, file, n: f"{p.name}_{p.number}_assignsubmission_file_{file}",
    "canvas": _canvas,
    "blackboard": lambda p, file, n: f"Lab10_{p.login}_attempt_2026-10-2{n + 1}-21-40-12_{file}",
    "brightspace": lambda p, file, n: (
        f"{p.number}-204455 - {p.name} - Oct 2{n + 1}, 2026 940 PM/{file}"
    ),
    "brightspace flat": lambda p, file, n: (
        f"{p.number}-204455 - {p.name} - Oct 2{n + 1}, 2026 9_40 PM - {file}"
    ),
    "ilias": lambda p, file, n: f"Lab10/Abgaben/{p.last}_{p.first}_{p.login}_{p.number}/{file}",
    "eeclass": lambda p, file, n: f"hw_41234/{p.student_id} ({p.name})/{file}",
}


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


MOODLE_WORDS = {
    "en": (
        "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments",
        "Participant ",
        "100.00",
        "Wednesday, 21 October 2026, 9:40 PM",
    ),
    "de": (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
        "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),"
        "Feedback als Kommentar",
        "Teilnehmer/in",
        "100,00",
        "Mittwoch, 21. Oktober 2026, 21:40",
    ),
    "zh": (
        "識別碼,全名,電子郵件信箱,狀態,成績,最高成績,可以改變成績,最後修改的(作業),最後修改的(得分),評語回饋",
        "參與者",
        "100.00",
        "2026年 10月 21日(三) 21:40",
    ),
    "fr": (
        "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,"
        "La note peut être modifiée,Dernière modification (travail remis),"
        "Dernière modification (note),Feedback par commentaires",
        "Participant",
        "100,00",
        "mercredi 21 octobre 2026, 21:40",
    ),
    "es": (
        "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,"
        "La calificación puede ser cambiada,Última modificación (entrega),"
        "Última modificación (calificación),Comentarios de retroalimentación",
        "Participante",
        "100,00",
        "miércoles, 21 de octubre de 2026, 21:40",
    ),
    "pl": (
        "Identyfikator,Imię i nazwisko,Poczta,Stan,Ocena,Maksymalna ocena,Można zmienić,"
        "Ostatnia zmiana (zadanie),Ostatnia zmiana (ocena),Komentarz zwrotny",
        "Uczestnik",
        "100,00",
        "środa, 21 października 2026, 21:40",
    ),
    "older zh": (
        "識別碼,全名,電子郵件,狀態,成績,最高分,可以改變成績,最後修改（學生）,最後修改（老師）,評語",
        "參與者",
        "100.00",
        "2026年 10月 21日(週三) 下午 9:40",
    ),
}


STATUS, GRADE, MAXIMUM, TIME = 3, 4, 5, 7


def moodle_worksheet(people, language="en", with_ids=False, comment="", cells=None, more=None):
    """By person: `cells` has other values by their place, and `more` columns after the status."""
    header, participant, maximum, date = MOODLE_WORDS[language]
    rows = [header.split(",")] + [
        [f"{participant}{p.number}", p.name, f"{p.login}@example.org", "Submitted", ""]
        + [maximum, "Yes", date, "-", comment]
        for p in people
    ]
    for row, person in zip(rows, [None, *people], strict=True):
        for place, cell in (cells or {}).get(person, {}).items():
            row[place] = cell
        row[4:4] = [column[person] if person else title for title, column in (more or {}).items()]
        row[2:2] = [person.student_id if person else "ID number"] * with_ids
    return table(rows).encode("utf-8-sig")


def canvas_gradebook(people, with_ids=True, maximum="100.00", mark="", **dialect):
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab1 (5301)", "Lab10 (5310)"],
        ["", "", "", "", "", "", "Manual Posting"],
        ["    Points Possible", "", "", "", "", "10", maximum],
        *(
            [f"{p.last}, {p.first}", p.number, p.student_id, f"{p.login}@example.org", "A", 7, mark]
            for p in people
        ),
        ["Student, Test", 999999, "", "ab12" * 10, "A", "", ""],
    ]
    for row, total in zip(
        rows, ["Final Score", "", "(read only)", *[70] * len(rows)], strict=False
    ):
        row.append(total)
        del row[2 : 2 + (not with_ids)]
    return table(rows, **dialect).encode()


def blackboard_column(people, encoding="utf-8-sig", **dialect):
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    header += ["Lab10 [Total Pts: 100 Score] |640021", "Grading Notes", "Notes Format"]
    rows = [[p.last, p.first, p.login, p.student_id, "", "Yes", "Needs Grading"] for p in people]
    rows = [header + ["Feedback to Learner", "Feedback Format"], *(r + [""] * 4 for r in rows)]
    return table(rows, quoting=csv.QUOTE_ALL, **dialect).encode(encoding)


def brightspace_grades(people, maximum=100):
    header = ["OrgDefinedId", "Username", "Last Name", "First Name"]
    header += ["Lab 9 Points Grade <Numeric MaxPoints:10>"]
    header += [f"Lab 10 Points Grade <Numeric MaxPoints:{maximum}>", "End-of-Line Indicator"]
    rows = [[f"#{p.student_id}", f"#{p.login}", p.last, p.first, 7, "", "#"] for p in people]
    return table([header, *rows]).encode("utf-8-sig")


def plain_list(people):
    rows = [[p.student_id, p.name, p.login] for p in people]
    return table([["student_id", "name", "login"], *rows]).encode()


EXPORTS = {
    "moodle": lambda people: moodle_worksheet(people, with_ids=True),
    "canvas": canvas_gradebook,
    "blackboard": blackboard_column,
    "brightspace": brightspace_grades,
    "ilias": plain_list,
    "eeclass": plain_list,
}


def progress(content):
    kinds = {b"answer": Progress.ANSWERED, b"blank": Progress.BLANK}
    return kinds.get(content.partition(b" ")[0], Progress.UNREADABLE)


def roster_of(folder, content):
    if not content:
        return Roster()
    (folder / "roster.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(folder / "roster.csv")


def take_in(folder, files, /, roster=b"", earlier=(), calendar=CALENDAR, **limits):
    """The Intake of a zip with these files. A list of paths gives each an answer of its own."""
    if not isinstance(files, dict):
        files = {path: f"answer {path}" for path in files}
    (folder / "lms.zip").write_bytes(zip_of(files))
    store = folder / "store"
    uploads = Unpacker(store, Limits(**limits)).unpack(folder / "lms.zip", folder / "out")
    intake = Intake(uploads, store, "Lab10", calendar, roster_of(folder, roster), progress, earlier)
    assert len(intake.submissions) + len(intake.ignored) == len(uploads), (
        "a file is unaccounted for"
    )
    return intake


def by_id(intake):
    return {submission.student_id: submission for submission in intake.submissions.values()}
