"""Stand-ins for each LMS's import, with the rules that docs/lms.md lists.

Each takes a file's bytes and the people whom the LMS knows, and returns what each would receive.
"""

import csv
import io
import re
import zipfile

from grader.intake.lms_downloads import MOODLE_WORDS


class Rejected(Exception):
    pass


def _rows(content, encoding="utf-8-sig", delimiter=","):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=delimiter))


def _mark(cell):
    return cell if cell in ("EX", "excused") else float(cell.replace(",", "."))


def _files(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def moodle_marks(content, people, language="en", maximum=100):
    """A mark and a comment for each person. An empty comment erases the old one."""
    words, participant, written_maximum, _ = MOODLE_WORDS[language]
    identifier, grade, modified, comment = (words.split(",")[i] for i in (0, 4, 8, 9))
    header, *rows = _rows(content)
    if not {identifier, grade, modified} <= set(header):
        raise Rejected("invalid grade import")
    numbers, found = {str(person.number): person for person in people}, {}
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        number = row[identifier].encode()[len(participant.encode()) :].decode(errors="replace")
        if number in numbers:
            sign = written_maximum[-3]
            readable = re.fullmatch(rf"\d+([{sign}]\d+)?", row[grade])
            mark = float(row[grade].replace(sign, ".")) if readable else None
            found[numbers[number]] = (
                mark if readable and mark <= maximum else None,
                row.get(comment),
            )
    return found


def moodle_feedback(content, people):
    numbers, found = {str(person.number): person for person in people}, {}
    for path, data in _files(content):
        pieces = (part.split("_", 4) for part in path.split("/"))
        matches = [p for p in pieces if len(p) == 5 and p[2:4] == ["assignsubmission", "file"]]
        if matches and matches[0][1] in numbers and path.rpartition("/")[2][0] not in ".~":
            found[numbers[matches[0][1]]] = data
    return found


def canvas_marks(content, people):
    first = content.decode("utf-8-sig").splitlines()[0]
    header, *rows = _rows(content, delimiter=";" if first.count(";") > first.count(",") else ",")
    if len(header) < 4 or "Student" not in header[0] or "ID" not in header[1]:
        raise Rejected("invalid header row")
    between = header[2 : header.index("Section")] if "Section" in header else None
    if between not in ([], ["SIS Login ID"], ["SIS User ID", "SIS Login ID"]):
        raise Rejected("invalid header row")
    if header[len(between) + 3 :] != ["Lab10 (5310)"]:
        raise Rejected("another assignment would be changed or made")
    if any("Points Possible" in row[0] for row in rows):
        raise Rejected("the maximum would be set")
    numbers = {str(person.number): person for person in people}
    return {numbers[row[1]]: (_mark(row[-1]), None) for row in rows}


def canvas_feedback(content, attachments):
    """`attachments` leads from a user's and an attachment's number to the person."""
    found = {}
    for path, data in _files(content):
        pieces = [piece for piece in path.rpartition("/")[2].split("_") if piece != "LATE"]
        key = pieces[1:3] if pieces[0] == "anon" else [p for p in pieces if p.isdigit()][:2]
        if tuple(key) in attachments and not pieces[-1].startswith("link"):
            found[attachments[tuple(key)]] = data
    return found


def blackboard_marks(content, people):
    tabbed = content.startswith(b"\xff\xfe")
    header, *rows = _rows(content, *(("utf-16", "\t") if tabbed else ()))
    columns = [name for name in header if name.endswith("|640021")]
    if "Username" not in header or len(columns) != 1:
        raise Rejected("no username, or no known column")
    logins = {person.login: person for person in people}
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    return {logins[r["Username"]]: (float(r[columns[0]]), r["Feedback to Learner"]) for r in rows}


def brightspace_marks(content, people):
    header, *rows = _rows(content)
    if header[0] not in ("OrgDefinedId", "Username") or header[-1] != "End-of-Line Indicator":
        raise Rejected("no key, or no end of line")
    items = [name for name in header[:-1] if name not in ("OrgDefinedId", "Username")]
    if len(items) != 1 or not items[0].startswith("Lab 10 Points Grade"):
        raise Rejected("another item would be changed or made")
    ids = {person.student_id: person for person in people}
    return {ids[row[0].lstrip("#")]: (float(row[-2]), None) for row in rows if row[-1] == "#"}


def brightspace_feedback(content, people):
    numbers = {f"{person.number}-204455": person for person in people}
    return {numbers[path.split(" - ")[0]]: data for path, data in _files(content)}


def ilias_feedback(content, people):
    numbers, found = {str(person.number): person for person in people}, {}
    for path, data in _files(content):
        parts = path.split("/")
        if len(parts) == 3 and parts[2][0] != "." and parts[1].split("_")[-1] in numbers:
            found[numbers[parts[1].split("_")[-1]]] = data
    return found


def plain_marks(content, people):
    ids = {person.student_id: person for person in people}
    return {ids[student_id]: (_mark(mark), None) for student_id, mark in _rows(content)[1:]}


def plain_feedback(content, people):
    ids = {person.student_id: person for person in people}
    return {ids[path.split("/")[0]]: data for path, data in _files(content)}
