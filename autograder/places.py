"""Where this package and its own copy of the course lie."""

from importlib import resources
from pathlib import Path

PACKAGE = Path(str(resources.files("autograder")))
# A wheel carries the pack inside the package; a checkout has it one level up.
INSTALLED_PACK = PACKAGE / "pack" if (PACKAGE / "pack").is_dir() else PACKAGE.parent
