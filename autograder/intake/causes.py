"""Why a TA must look at whose an upload is, or at when it came."""

from autograder.core.reasons import Cause, Concern

_WHOSE = Concern.IDENTITY
NO_ID = Cause("no_id_in_path", _WHOSE, "no student id in the file's path")
MISFILED = Cause("misfiled", _WHOSE, "the LMS filed it under {}, but its name says {}")
WORD_AS_ID = Cause("word_as_id", _WHOSE, "the id is just a word in its name")
FOLDER_AS_ID = Cause("folder_as_id", _WHOSE, "the id is just a folder's name")
SEVERAL_IDS = Cause("several_ids", _WHOSE, "by its name, the id may be {}")
COURSE_CODE = Cause("course_code", _WHOSE, "{} may be a course's code, not a student's id")
SHORT_ID = Cause("short_id", _WHOSE, "{} is too short for an id")
LMS_OWN_ID = Cause("lms_own_id", _WHOSE, "the id may be the LMS's {}, not the student's")
ANOTHERS_NUMBER = Cause(
    "anothers_number", _WHOSE, "the roster has this upload's number under another name"
)
ANOTHERS_ID = Cause("anothers_id", _WHOSE, "the roster has {} under another name than the LMS")
CONTESTED_ID = Cause("contested_id", _WHOSE, "its name says {}, as another student's upload does")
DIFFERENT_ANSWER = Cause("different_answer", _WHOSE, "a different answer with this id is in {}")
UNREADABLE_TIME = Cause("unreadable_time", Concern.LATENESS, "{}: {}")


ROSTER_ROW = Cause("roster_row", _WHOSE, "{}")
GROUPS_DIFFER = Cause("groups_differ", Concern.GROUP, "the group is unclear: {}")
UNLISTED_PARTNER = Cause("unlisted_partner", Concern.GROUP, "the partner {} is not on the roster")
NO_PARTNER = Cause(
    "no_partner", Concern.GROUP, "the LMS filed it under the group {}, but it names no partner"
)


TOO_LARGE = Cause("group_too_large", Concern.GROUP, "{} students made it, and a group may have {}")
