"""The settings that all notebooks share: w2vlab.ini, beside them, and the environment."""

import configparser
import dataclasses
import os
from typing import Any

from w2vlab import LabError

SETTINGS_FILE = "w2vlab.ini"


def setting(name: str) -> str:
    """W2VLAB_<NAME>, or else that line of w2vlab.ini, or else nothing."""
    written = [section[name] for section in sections().values() if section.get(name)]
    return (os.environ.get(f"W2VLAB_{name.upper()}") or [*written, ""][0]).strip("\"' ")


def as_written(name: str) -> str:
    """A setting and its place, so that a message can say what to change."""
    variable = f"W2VLAB_{name.upper()}"
    if os.environ.get(variable):
        return f"the environment variable {variable}={setting(name)}"
    return f"`{name} = {setting(name)}` in {SETTINGS_FILE}"


def overrides(title: str, record: Any) -> dict[str, Any]:
    """The lines under [title], each read as the type of that field of the dataclass `record`."""
    types, found = {field.name: field.type for field in dataclasses.fields(record)}, {}
    for section in (one for name, one in sections().items() if name.strip().lower() == title):
        readers: dict[Any, Any] = {
            int: (section.getint, "a whole number"),
            float: (section.getfloat, "a number"),
            bool: (section.getboolean, "true or false"),
        }
        for key in section:
            where = f"{key} under [{title}] in {SETTINGS_FILE}"
            if key not in types:
                raise LabError(f"{where} is not a setting. There are: {', '.join(types)}.")
            read, kind = readers[types[key]]
            try:
                found[key] = read(key)
            except ValueError:
                raise LabError(f"{where} must be {kind}, not {section[key]!r}.") from None
    return found


def sections() -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=["# ", "; "])
    try:
        parser.read(SETTINGS_FILE, encoding="utf-8-sig")
    except configparser.DuplicateOptionError as error:
        raise LabError(f"{SETTINGS_FILE} sets {error.option} twice. Delete one line.") from None
    except (configparser.Error, UnicodeDecodeError):
        raise LabError(
            f"{SETTINGS_FILE} must be UTF-8 text, with a line [lab] and under it lines such as "
            "corpus = text8."
        ) from None
    return parser
