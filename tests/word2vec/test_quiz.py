"""The paper check: its keys, and its way through a grading folder."""

import ast
import math
import re

import nbformat
import numpy as np
import pytest
import torch
from support import notebook_of, read_grades, replace_in, zip_of
from synthetic import one_token, unseen, word2vec
from synthetic.students import as_own

from autograder.cli import main
from autograder.core.decisions import Decision, Kind
from autograder.grading.folder import opened
from labcheck.cells import read_cells
from labcheck.notebook.answers import Notebook
from w2vgrade.quiz.listing import listing_of
from w2vgrade.quiz.questions import GIVEN, quiz_for
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import OFFSET, PLAIN, edit
from w2vlab.selfcheck.build import lab_conditions, settings
from w2vlab.selfcheck.model_class import HANDOUT_IMPORTS, MODEL
from w2vlab.selfcheck.probe import find_weights
from w2vlab.selfcheck.problem import small_problem
from w2vlab.selfcheck.spellings import setting_named

STYLES = {"ours": GIVEN} | one_token.CLASSES | word2vec.RIGHT | unseen.RIGHT


def program_of(source):
    return Notebook(read_cells(notebook_of(*source.split("# %%\n"))), MODEL).programs()[0]


class ShiftLogs(ast.NodeTransformer):
    def __init__(self, lines):
        self.lines = lines

    def visit_Call(self, node):
        self.generic_visit(node)
        is_log = re.search(r"\blog(_|1p)?$", ast.unparse(node.func))
        shift = ".add_(3)" if ast.unparse(node.func).endswith("_") else " + 3"
        shifted = ast.parse(ast.unparse(node) + shift, mode="eval").body
        return shifted if is_log and node.lineno in self.lines else node


def loss_of(program, listing, shifted_lines, added_to_bias):
    problem, values = small_problem(0), settings(small_problem(0))
    names = {name: values[setting_named(name)] for name in program.settings}
    imports = [one for one in program.statements if re.match(r"import |from ", one)]
    changed = ast.unparse(ShiftLogs(shifted_lines).visit(ast.parse("\n".join(listing.lines))))
    exec("\n".join([HANDOUT_IMPORTS, *imports, changed]), names)
    with lab_conditions(names[program.name], problem):
        weights, trial = find_weights(names[program.name], problem), problem.trial(0)
        weights.load(trial.inputs, trial.outputs, trial.bias + added_to_bias)
        return weights.run(trial)


@pytest.mark.parametrize("style", STYLES)
def test_the_keys_lines_are_the_correction_and_all_of_it(style, monkeypatch):
    """Adding 3 to the correction is undone by adding 3 to the bias. That holds for nothing else."""
    generator = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=0: generator(seed))
    program = program_of(STYLES[style])
    if not (listing := listing_of(program.statements)):
        assert not quiz_for("1", "", listing, []).is_own
        return
    as_written = pytest.approx(loss_of(program, listing, [], 0), rel=1e-4)
    assert all(loss_of(program, listing, [line], 0) != as_written for line in listing.corrections)
    assert as_written in [loss_of(program, listing, listing.corrections, n) for n in (3, 6)]


def test_most_styles_are_asked_about_their_own_class():
    assert sum(bool(listing_of(program_of(one).statements)) for one in STYLES.values()) > 0.7 * len(
        STYLES
    )


def test_no_line_is_asked_for_where_a_logarithm_may_be_for_something_else():
    assert not listing_of([edit({"torch.zeros(vocabulary_size)": "noise_dist.log()"})])
    gumbel = "(self.p.log() - torch.empty_like(self.p).exponential_().log()).topk(self.k).indices"
    assert not listing_of([edit({"torch.multinomial(self.p, self.k)": gumbel})])
    assert "give" not in "".join(listing_of([edit({OFFSET: f"{OFFSET}  # a give-away"})]).lines)


def test_neighbours_get_other_numbers_and_each_logit_is_right():
    quizzes = [quiz_for(str(111_000_000 + number), "", None, []) for number in range(300)]
    assert all(a.logit != b.logit for a, b in zip(quizzes, quizzes[1:], strict=False))
    assert {one.without_it.right for one in quizzes} == set("ABCD")
    for quiz in quizzes:
        one = quiz.logit
        score = int(torch.tensor(one.v) @ torch.tensor(one.u)) + one.bias
        assert one.answer == pytest.approx(score - math.log(one.k * one.chance), abs=0.051)
        assert abs(one.answer - score) > 0.5
        assert "negative sampling" in quiz.without_it.options["ABCD".index(quiz.without_it.right)]
        assert "taken for real" in quiz.high_start.options["ABCD".index(quiz.high_start.right)]


def test_from_a_download_to_the_marks(tmp_path, pack, solved):
    replace_in(pack / "course.toml", "[points]", "[points]\nquiz = 8")
    (roster := tmp_path / "roster.csv").write_text(
        "student_id,name\n900000001,<b>One</b>\n900000002,Two\n900000003,Three\n900000004,Four"
    )
    files = {
        "Lab10_900000001.ipynb": nbformat.writes(as_own(solved, "900000001")),
        "Lab10_900000002.ipynb": notebook_of(MISTAKES["no correction"].answer),
        "Lab10_900000003.ipynb": (pack / "notebooks/Lab10.ipynb").read_text(),
    }
    out = tmp_path / "grading"

    def grade_and_print():
        (tmp_path / "lms.zip").write_bytes(zip_of(files))
        main(
            [
                "grade",
                f"{tmp_path}/lms.zip",
                f"--out={out}",
                f"--course={pack}",
                f"--roster={roster}",
            ]
        )
        assert main(["quiz", f"--out={out}"]) == 0
        return [path.read_text() for path in sorted(out.glob("quiz/students/*"))]

    own, *others = grade_and_print()
    assert all(text in own for text in ("center_table", "Your curve falls from", "&lt;b&gt;One"))
    assert ["Here is a class for this lab" in page for page in others] == [True] * 3
    assert all("from the paper" in read_grades(out)[f"90000000{n}"]["review"] for n in (1, 2, 3))

    with opened(out) as folder:
        case = folder.ledger.cases["900000001"]
        assert [item.points for item in folder.ledger.entries.items(case, "quiz")] == [2] * 4
        folder.commit([Decision(Kind.MARK, "6", upload=case.upload_id, part="quiz", out_of=8)])
    assert read_grades(out)["900000001"]["total"] == "106"

    files["Lab10_900000002.ipynb"] = notebook_of(PLAIN)
    again = grade_and_print()
    assert again[0] == own
    assert "Here is your class" in again[1]
    (code,) = re.findall(r"Page code: (\w+)", again[1])
    assert code not in others[0]
    assert code in (out / "quiz/key.html").read_text()
