"""What the Gradescope bundle's two scripts start, with the arguments [--check] ROOT."""

import sys
from pathlib import Path

from autograder.course.loading import load_course
from autograder.gradescope.run import check, run

if __name__ == "__main__":
    root = Path(sys.argv[-1])
    command = check if "--check" in sys.argv else run
    command(root, load_course(root / "source"))
