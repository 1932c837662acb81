"""Each student's run is their own. benchmarks/own_runs.py does this for 200 runs."""

import ast
import copy
from dataclasses import replace

import nbformat
import pytest
from pydantic import TypeAdapter
from support import ROOT
from synthetic.runs import Disguise, Way, copied_run, honest_run
from synthetic.students import as_own, records_of
from synthetic.word2vec import RIGHT

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Concern
from autograder.course.sources import assignment
from autograder.marking.task import GRADER_SEED, Work
from labcheck.cells import RESULT_TYPE, Cell, read_cells
from labcheck.ids import StudentId
from w2vgrade.report.task import Report
from w2vgrade.shared.in_process import run_here
from w2vgrade.word2vec.samplers import PLAIN
from w2vlab.selfcheck.digests import written_code

RESULT = TypeAdapter(Result)
OWNER, OTHER = "900000001", "B900000002"
OLD = ROOT / "tests/released/360d0af/Lab10_900000001.ipynb"


@pytest.fixture(scope="module")
def task(course):
    return Report(course, assignment(course), GRADER_SEED)


@pytest.fixture(scope="module")
def train(corpus):
    def train(student_id=OWNER, answer=PLAIN, way=Way.PLAIN, corpus=corpus):
        recipe = replace(corpus.recipe, steps=40, report_every=20)
        return honest_run(student_id, answer, way, corpus, recipe)

    return train


def mark(task, cells, student_id=OWNER):
    """As it is after being stored and read again."""
    result = task.mark(Work(cells, run_here, student_id), Result({"model": Mark(1)}))
    return RESULT.validate_json(RESULT.dump_json(result))


def alarm(result):
    """These runs are short and have no map, which is a matter for the eye and no alarm."""
    doubts = [one for one in result.marks["report"].review if one.concern is not Concern.BY_EYE]
    return " ".join(line for doubt in doubts for line in (doubt.text, *doubt.evidence))


def curve_of(cells):
    return cells[-1].outputs[0][RESULT_TYPE]


def cells_of(notebook):
    return read_cells(nbformat.writes(notebook).encode())


def test_stored_seeds_and_digests_never_change():
    assert (
        StudentId("111000001").seed(),
        StudentId("b1").seed() - StudentId("B1").seed(),
        StudentId("").seed(5),
    ) == (
        1061945857,
        0,
        5,
    )
    assert written_code([ast.parse("def forward(self, x):\n    return -x")]) == {"ccf9657afaf2"}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [("b12", "B12", True), ("0012", "12", True), ("0099-912", "912", True), ("912", "12", False)],
)
def test_spellings_of_one_id(one, other, same):
    assert StudentId(one).matches(other) == StudentId(other).matches(one) == same


@pytest.mark.parametrize(
    ("way", "answer"),
    [
        *((way, "flat parameters") for way in Way),
        (Way.RESUMED, "nested layers, no arguments"),
        (Way.PLAIN, "sparse embeddings, default values"),
        (Way.PLAIN, "numpy generator, with replacement"),
    ],
)
def test_an_honest_run_raises_no_doubt(task, train, way, answer):
    result = mark(task, train(OTHER, RIGHT[answer], way), OTHER.lower())
    assert not alarm(result)


@pytest.mark.parametrize(
    ("disguise", "reason"),
    [
        (Disguise.NONE, f"carry the student id {OWNER}"),
        (Disguise.ID, "seed is not that of its id"),
        (Disguise.ID_AND_SEED, ""),
        (Disguise.STRIPPED, "carry no student id"),
    ],
)
def test_a_copy_is_paired_with_its_source(task, train, disguise, reason):
    cells = train()
    results = {
        OWNER: mark(task, cells),
        OTHER: mark(task, copied_run(cells, OTHER, disguise), OTHER),
        "3": mark(task, train("3"), "3"),
    }
    assert reason in alarm(results[OTHER])
    assert not alarm(results[OWNER])
    assert results[OTHER].marks["report"].credit == results[OWNER].marks["report"].credit
    doubts = task.compare(results)
    assert {student: [doubt.key for doubt in own] for student, own in doubts.items()} == {
        OWNER: [f"shared_run:{OTHER}"],
        OTHER: [f"shared_run:{OWNER}"],
    }
    assert doubts[OWNER][0].concern is Concern.SHARED_RUN
    assert repr(curve_of(cells)["losses"][0]) in doubts[OWNER][0].evidence[0]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("    def forward", "    # a comment\n\n    def forward", ""),
        (".mean()", ".sum()", "other code than the notebook has (Word2Vec.forward)"),
        ("return 1.0", "return 0.9", "other code than the notebook has (scale)"),
    ],
)
def test_code_that_changed_after_training(task, train, old, new, reason):
    answer = PLAIN.replace(".mean()", ".mean() * FACTOR * scale()")
    cells = train(answer=f"FACTOR = 1.0\ndef scale():\n    return 1.0\n# %%\n{answer}")
    cells = [replace(cell, source=cell.source.replace(old, new)) for cell in cells]
    doubt = alarm(mark(task, cells))
    assert reason in doubt
    assert bool(doubt) == bool(reason)


def test_a_later_version_of_the_class_is_not_the_one_that_was_trained(task, train):
    cells = [*train(), Cell("code", RIGHT["with replacement"])]
    assert "another class than the one that was marked" in alarm(mark(task, cells))


@pytest.mark.parametrize("junk", [None, "x", [], [["x"]], {"a": 1}, -1, 1e300, float("nan")])
def test_a_damaged_record_stops_nothing(task, train, junk):
    cells = train()
    for key in [*curve_of(cells), *curve_of(cells)["origin"]]:
        changed = copy.deepcopy(cells)
        record = curve_of(changed)
        (record if key in record else record["origin"])[key] = junk
        result = mark(task, changed)
        assert result.marks["report"].review
        assert not task.compare({OWNER: result})


def test_runs_saved_in_format_1_raise_no_doubt_however_alike(task, solved):
    old = read_cells(OLD.read_bytes())
    results = {str(number): mark(task, old, str(number)) for number in range(1, 4)}
    assert all(result.marks["report"] == Mark(1) for result in results.values())
    # An id left empty gives the same seed as theirs, and is that student's matter alone.
    results["4"] = mark(task, cells_of(solved), "4")
    assert results["4"].is_full
    assert alarm(results["4"]) == "saved results carry no student id"
    assert task.compare(results) == {}


def test_an_old_notebook_may_have_an_id_line_of_its_own(task):
    cells = [Cell("code", 'import w2vlab\nstudent_id = "1"'), *read_cells(OLD.read_bytes())]
    assert mark(task, cells).marks["report"] == Mark(1)


def test_borrowed_vectors_are_paired(task, solved):
    mine, theirs = as_own(solved, OWNER), as_own(solved, OTHER)
    results = {OWNER: mark(task, cells_of(mine)), OTHER: mark(task, cells_of(theirs), OTHER)}
    assert task.compare(results) == {}
    assert not any(map(alarm, results.values()))
    list(records_of(mine))[-1]["checksum"] = list(records_of(theirs))[-1]["checksum"]
    doubts = task.compare(results | {OWNER: mark(task, cells_of(mine))})
    assert "word vectors" in doubts[OTHER][0].evidence[0]


def test_a_whole_class_with_one_run_is_paired_with_its_owner(task, train):
    result = mark(task, train())
    doubts = task.compare({str(number): result for number in range(900_000_200, 900_000_000, -1)})
    assert len(doubts) == 200
    assert len(doubts["900000200"]) == 10
    assert all(any(OWNER in doubt.text for doubt in doubts[s]) for s in doubts if s != OWNER)


def test_in_the_sandbox_and_in_the_feedback(marker, solved):
    notebook = as_own(solved, OWNER)
    result = marker.mark(nbformat.writes(notebook).encode(), OWNER)
    assert result.marks["report"] == Mark(1)
    tables = {e.title: e.table for e in marker.explain(cells_of(notebook), result) if e.table}
    assert [row[2] for row in tables["Your own results"]] == ["You earned", *["100%"] * 3]
