"""What the bundle's two scripts start: python -m autograder.gradescope [--check] ROOT"""

import sys
from pathlib import Path

from autograder.gradescope.run import check, run

if __name__ == "__main__":
    (check if "--check" in sys.argv else run)(Path(sys.argv[-1]))
