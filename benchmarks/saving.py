"""A TA's save in a small class and in a large one, and the size of what goes back."""

import io
import shutil
import statistics
import tempfile
import time
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import nbformat

from autograder.authoring.execution import execute
from autograder.authoring.preview import with_id
from autograder.core.decisions import Kind
from autograder.course.loading import load_course
from autograder.course.markers import marker_for_own_code
from autograder.course.sources import assignment
from autograder.grading.pipeline import grade
from autograder.marking.marker import Marker
from autograder.review.saving import save, version
from autograder.review.serving import Served
from autograder.review.values import Change
from labcheck.cells import read_cells

SIZES, SAVES, FIRST_ID = (30, 1_000), 25, 900_000


def saving(options: Namespace) -> None:
    """One notebook is run and marked. The classes are copies of it, which all get that result."""
    course, root = load_course(), options.out / "saving"
    shutil.rmtree(root, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        solved = execute(
            with_id(assignment(course), str(FIRST_ID)), Path(folder), W2VLAB_CORPUS="sample"
        )
    content, marker = nbformat.writes(solved).encode(), marker_for_own_code(course)
    result = marker.mark(content, str(FIRST_ID))
    pictures, result.evidence = marker.explain(read_cells(content), result), {}
    servers = {}
    for size in SIZES:
        (uploads := root / f"uploads-{size}").mkdir(parents=True)
        for key in range(FIRST_ID, FIRST_ID + size):
            own = content.replace(str(FIRST_ID).encode(), str(key).encode())
            (uploads / f"{course.name}_{key}.ipynb").write_bytes(own)
        with (
            patch.object(Marker, "mark", return_value=result),
            patch.object(Marker, "explain", return_value=pictures),
            redirect_stdout(io.StringIO()),
        ):
            grade(uploads, root / f"graded-{size}", course)
        servers[size] = Served(root / f"graded-{size}")

    medians = []
    for size, served in servers.items():
        medians.append(statistics.median(_save(served, FIRST_ID + n) for n in range(SAVES)))
        with served.opened() as folder:
            start = time.perf_counter()
            folder.outputs.publish()
            seconds = time.perf_counter() - start
        zipped = sum(path.stat().st_size for path in (folder.path / "return").glob("*.zip"))
        print(
            f"{size} students: {1000 * medians[-1]:.0f} ms a save; the return files take {seconds:.1f} s, "
            f"with {zipped / size / 1000:.0f} kB of feedback for each"
        )
    print(f"a save takes {medians[1] / medians[0]:.1f} times as long in the large class")


def _save(served: Served, student_id: int) -> float:
    start = time.perf_counter()
    with served.opened() as folder:
        case = folder.ledger.find(str(student_id))
        seen = version(folder.ledger, case.topic(Kind.MARK, "model"), case)
        save(folder, "Bench", [Change(Kind.MARK, case.key, "model", "39", seen)])
    return time.perf_counter() - start
