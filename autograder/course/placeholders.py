"""What {{lab}}, {{rubric}} and the other placeholders stand for this term."""

import re

from autograder.core.settings import Late, did_you_mean
from autograder.course.course import Course

_QUESTION_MINUTES = 10  # for one that the instructor added
_PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z][\w .-]+?) *\}\}")
_IN_LATEX = re.compile(r"[\w}^\\]")
_IN_TEMPLATE = re.compile(r"""\b(f|rf|fr)["']|\.format\(""")  # Python doubles braces there


def term_values(course: Course) -> dict[str, str]:
    lab = course.settings.lab
    own = [c for c in course.questions if not any(c in task.columns for task in course.tasks)]
    steps = [step for task in course.tasks for step in task.steps]
    steps += [f"answer the question `{column}`" for column in own]
    values = {
        "lab": lab.name,
        "term": lab.term,
        "lab_title": ", ".join(filter(None, [lab.name, lab.term])),
        "lms": lab.lms,
        "deadline": f"{course.calendar.deadline():%Y-%m-%d (%a) %H:%M}, {lab.time_zone.key} time",
        "late_policy": _late_policy(course.settings.late),
        "rubric": _rubric(course),
        "groups": _groups(lab.group_size),
        "minutes": str(sum(task.minutes for task in course.tasks) + _QUESTION_MINUTES * len(own)),
        "task_list": "\n".join(f"{number}. {step}," for number, step in enumerate(steps, 1)),
        "last_task": str(len(steps) + 1),
    }
    for task in course.tasks:
        values |= task.placeholders(course)
    return values


def filled(text: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: values.get(found[1].lower(), found[0]), text)


def unknown_placeholder(text: str, values: dict[str, str], is_code: bool = False) -> str:
    """A sentence about the first one that is left in a filled text, or else nothing."""
    for line in text.splitlines():
        for found in _PLACEHOLDER.finditer(line):
            before = line[: found.start()][-1:]
            if not (_IN_TEMPLATE.search(line) if is_code else _IN_LATEX.match(before)):
                hint = did_you_mean(found[1], values) or f" Use one of: {', '.join(values)}."
                return f"{found[0]} is not a placeholder.{hint}"
    return ""


def _rubric(course: Course) -> str:
    rows = ["| Part | What earns it | Points |", "|:--|:--|--:|"]
    for column, points in (one for one in course.points.items() if one[1]):
        earns = course.rubric[column].replace("|", "\\|")
        shares = [
            f"{c} {100 * share:.3g}%" for c, share in course.shares.get(column, {}).items() if share
        ]
        if shares:
            earns = f"{earns.removesuffix('.')}. *Shares: {', '.join(shares)}*"
        rows.append(f"| `{column}` | {earns} | {points:g} |")
    return "\n".join([*rows, f"| **Total** | | **{sum(course.points.values()):g}** |"])


def _groups(size: int) -> str:
    if size == 1:
        return "Do this lab alone."
    return (
        f"You may work {'in pairs' if size == 2 else f'in groups of up to {size}'}. Then type every "
        'member\'s id, with commas between them: `student_id = "111000001, 111000002"`. One of you '
        "hands in for the whole group."
    )


def _late_policy(late: Late) -> str:
    if not (late.percent_per_day and late.max_percent):
        return "There is no automatic penalty for late work."
    policy = f"Late work loses {late.percent_per_day:g}% of its mark for each day or part of a day"
    policy += f", at most {late.max_percent:g}%." if late.max_percent < 100 else "."
    if late.grace_minutes:
        policy += f" The first {late.grace_minutes:g} minutes are free."
    return policy
