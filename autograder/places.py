"""Where this package, those beside it and its own copy of the course lie."""

from importlib import resources
from pathlib import Path


def folder_of(package: str) -> Path:
    return Path(str(resources.files(package)))


PACKAGE = folder_of("autograder")
# A wheel carries the pack inside the package; a checkout has it one level up.
INSTALLED_PACK = PACKAGE / "pack" if (PACKAGE / "pack").is_dir() else PACKAGE.parent
PACKS_PACKAGE = "w2vgrade"  # it marks that course, and so holds its answers
STAFF_PACKAGES = (PACKAGE, PACKAGE.with_name(PACKS_PACKAGE))
