"""Who is each of the people whom an LMS filed work under? No two of them get the same id."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from autograder.core.reasons import Reason
from autograder.core.roster import Roster, Student, name_words, names_agree
from autograder.core.submission import LmsKey, Submission
from autograder.intake import causes
from autograder.intake.lms import systems
from autograder.intake.lms.base import Label
from autograder.intake.names import Reading, digits


class _Proof(IntEnum):
    NONE = 0
    TYPED = 1  # by the student, into a file's name
    NAME = 2
    KEY = 3  # the LMS's number or login, or the id that it shows


@dataclass
class Sender:
    label: Label
    claims: list[Reading]  # the ids that their files' names give
    path: str  # of their work
    student_id: str = ""
    doubt: Reason | None = None
    proof: _Proof = _Proof.NONE
    listed: Student | None = None  # whom the roster has under their key or name

    @property
    def claim(self) -> Reading:
        return self.claims[0] if self.claims else Reading()


def comparable(one: str, other: str) -> bool:
    """Whether two spellings are of one kind, so that they should be equal."""
    slack = one.isdigit() and other.isdigit()  # a digit too many or too few
    one, other = digits(one), digits(other)
    return one != other and len(one) > 2 and abs(len(one) - len(other)) <= slack


def identify(senders: list[Sender], roster: Roster, earlier: Iterable[Submission]) -> None:
    """Fills in each sender's id. The roster's stand-ins take the ids that the files give."""
    namesakes = Counter(frozenset(name_words(sender.label.name)) for sender in senders)
    claimed = Counter(roster.key(claim.student_id) for one in senders for claim in one.claims)
    # What the whole download says of the LMS's numbers and logins: are they the ids themselves?
    numbers = 2 * sum(bool(roster.find(one.label.key.user)) for one in senders) > len(senders)
    typed = [one for one in senders if one.claims and one.label.logins]
    logins = 2 * sum(one.claims[0].student_id in one.label.logins for one in typed) > len(typed)
    for sender in senders:
        sender.claims.sort(key=lambda c: (claimed[roster.key(c.student_id)], bool(c.doubt)))
        _look_up(sender, roster, namesakes[frozenset(name_words(sender.label.name))] == 1)
        if sender.listed:
            contested = claimed[roster.key(sender.claim.student_id)] > 1
            _take_listed_id(sender, sender.listed, roster, contested)
        else:
            _take_unlisted_id(sender, roster, numbers, logins)
    _separate(senders, roster, earlier)
    roster.adopt(
        {
            one.listed.student_id: one.student_id
            for one in senders
            if one.listed and one.listed.stand_in and one.proof
        }
    )


def _look_up(sender: Sender, roster: Roster, unique_name: bool) -> None:
    label, key = sender.label, sender.label.key
    if key.group and label.members:
        # One member's row carries the work. `groups` gives it to the others.
        sender.listed, sender.proof = roster.find(min(label.members)), _Proof.KEY
        return
    listed = roster.with_key(key) if roster.lms_numbers else None
    if not roster.system and key.user in roster.lms_numbers and not label.logins:
        listed = roster.find(roster.lms_numbers[key.user])
        listed = listed if listed and names_agree(label.name, listed.name) else None
    if (
        listed
        and systems()[key.system].numbers_groups
        and not names_agree(label.name, listed.name)
        and not roster.same(sender.claim.student_id, listed.student_id)
    ):
        sender.doubt = causes.ANOTHERS_NUMBER()
        sender.label = replace(label, key=LmsKey(key.system))  # nothing may go back to it
        sender.student_id = key.user
        return
    for login in () if listed else label.logins:
        if listed := roster.with_login(login) or roster.find(login):
            if key.user in label.logins:
                sender.label = replace(label, key=replace(key, user=login))
            break
    listed = listed or (roster.find(label.student_id) if label.student_id else None)
    if listed:
        sender.listed, sender.proof = listed, _Proof.KEY
    elif unique_name and (listed := roster.named(label.name)):
        sender.listed, sender.proof = listed, _Proof.NAME


def _take_listed_id(sender: Sender, listed: Student, roster: Roster, contested: bool) -> None:
    sender.student_id = listed.student_id
    if not listed.stand_in or len(sender.label.members) > 1 or sender.claim.group:
        return  # nothing says which of a group's ids is this member's
    offer = Reading(sender.label.student_id) if sender.label.student_id else sender.claim
    if (
        contested
        and not sender.label.student_id
        and digits(offer.student_id) != digits(listed.student_id)
    ):
        sender.doubt = causes.CONTESTED_ID(offer.student_id)
        return
    free = roster.key(listed.student_id) not in roster.adopted and not roster.find(offer.student_id)
    clear = offer.student_id and not offer.doubt
    if clear and free and not comparable(offer.student_id, listed.student_id):
        sender.student_id = offer.student_id
    if sender.student_id != offer.student_id and not listed.logins:
        sender.doubt = causes.LMS_OWN_ID("number")


def _take_unlisted_id(
    sender: Sender, roster: Roster, numbers_are_ids: bool, logins_are_ids: bool
) -> None:
    label, typed = sender.label, sender.claim.student_id
    login = next((one for one in label.logins if logins_are_ids and len(digits(one)) > 2), "")
    shown = label.student_id or login
    # What the LMS shows may be a login or a course's code, and then the typed id is the better.
    unlike = typed and not (roster.same(shown, typed) or comparable(shown, typed))
    student = roster.find(label.key.user) if numbers_are_ids else None
    if shown and (not unlike or (shown.isdigit() and len(shown) > 6 and not roster.find(typed))):
        sender.student_id, sender.proof = shown, _Proof.KEY
    elif typed:
        sender.student_id, sender.proof = typed, _Proof.TYPED
        sender.doubt = sender.doubt or sender.claim.doubt
        other = roster.find(typed)
        if other and roster.has_name(label.name) and not names_agree(label.name, other.name):
            sender.doubt = sender.doubt or causes.ANOTHERS_ID(typed)
    elif student and names_agree(label.name, student.name):
        sender.student_id, sender.proof = student.student_id, _Proof.NAME
    else:
        sender.student_id = _spare_id(sender, roster)
        sender.doubt = sender.doubt or causes.LMS_OWN_ID("login" if label.logins else "number")


def _spare_id(sender: Sender, roster: Roster) -> str:
    """A name for the sender's row that is nobody's on the roster."""
    label = sender.label
    text = "".join(label.logins[:1]) or label.key.user or sender.student_id
    text = re.sub(r"[^\w-]", "-", text, flags=re.ASCII).strip("_-")[:28]
    return f"{label.key.system}-{text}" if roster.find(text) or not text else text


def _separate(senders: list[Sender], roster: Roster, earlier: Iterable[Submission]) -> None:
    """Of those who came out with one id, the best proof keeps it. The others get rows too."""
    present = {(one.label.key.system, one.label.key.user) for one in senders}
    held = {
        (one.lms.system, roster.key(one.student_id))
        for one in earlier
        if one.lms and one.lms.user.isdigit() and (one.lms.system, one.lms.user) not in present
    }
    groups: dict[tuple[str, str], list[Sender]] = defaultdict(list)
    for sender in senders:
        groups[sender.label.key.system, roster.key(sender.student_id)].append(sender)
    taken = {key for _, key in (*groups, *held)}
    for (system, key), group in groups.items():
        *losers, best = sorted(group, key=lambda one: one.proof)
        if (system, key) in held and best.proof < _Proof.NAME and best.label.key.user.isdigit():
            losers.append(best)
        elif losers and losers[-1].proof == best.proof:
            best.doubt = best.doubt or causes.DIFFERENT_ANSWER(losers[-1].path)
        for sender in losers:
            sender.doubt, spare = causes.CONTESTED_ID(sender.student_id), _spare_id(sender, roster)
            while spare.casefold() in taken:
                spare = f"{spare}-{digits(sender.label.key.user)[-6:] or 2}"
            sender.student_id, sender.proof = spare, _Proof.NONE
            taken.add(spare.casefold())
