"""What the Gradescope bundle's two scripts start, with the arguments [--check] ROOT."""

import sys
from pathlib import Path

from autograder.gradescope.run import check, run
from autograder.tasks import load_course

if __name__ == "__main__":
    root = Path(sys.argv[-1])
    command = check if "--check" in sys.argv else run
    command(root, load_course(root / "source"))
