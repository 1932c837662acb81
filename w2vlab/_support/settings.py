"""The settings that all notebooks share: w2vlab.ini, beside them, and the environment."""

import configparser
import os

from w2vlab import LabError

SETTINGS_FILE = "w2vlab.ini"


def setting(name: str) -> str:
    """W2VLAB_<NAME>, or else that line of w2vlab.ini, or else nothing."""
    written = [section[name] for section in sections().values() if section.get(name)]
    return (os.environ.get(f"W2VLAB_{name.upper()}") or [*written, ""][0]).strip("\"' ")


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
