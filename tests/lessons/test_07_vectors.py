import contextlib
import json
import os
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
import torch

from benchmarks import saved_results as command
from w2vlab import LabError
from w2vlab.extras import fast
from w2vlab.extras.comparisons import beyond_chance, effects, saved_results

SAVED = saved_results()["results"]
MEAN = "matrix.mean(dim=0, keepdim=True)"
ROOT = "(threshold / share).sqrt()"
CHANCE = f"({ROOT} + threshold / share).clamp(max=1)"
SLIPS = [
    ("centred", "dim=0", "dim=1", "own mean"),
    ("centred", "dim=0, keepdim=True", "dim=1", "each column"),
    ("centred", "dim=0, keepdim=True", "", "one number"),
    ("centred", f"matrix - {MEAN}", f"{MEAN} - matrix", "other way"),
    ("centred", ".mean", ".sum", "the sum"),
    ("centred", MEAN, "matrix[0]", "all the rows"),
    ("chance_to_stay", ".clamp(max=1)", "", "above 1"),
    ("chance_to_stay", " + threshold / share", "", "paper's formula"),
    ("chance_to_stay", "return ", "return 1 - ", "deleted"),
    ("chance_to_stay", CHANCE, "(2 * threshold / share).sqrt().clamp(max=1)", "first term"),
    ("chance_to_stay", "threshold / share", "share / threshold", "not f by"),
    ("chance_to_stay", "max=1", "min=1", "upper limit"),
    ("chance_to_stay", "threshold / ", "1e-4 / ", "fixed number"),
    ("chance_to_stay", CHANCE, f"min(1, {ROOT} + threshold / share)", "Python's min"),
    ("chance_to_stay", ROOT, "__import__('math').sqrt(threshold / share)", "math.sqrt"),
    ("lean", "she - he", "he - she", "other way"),
    ("lean", "word @ (she - he)", "abs(word @ (she - he))", "sign"),
    ("lean", "she - he", "she", "Subtract the cosine with he"),
    ("lean", "she - he", "she + he", "Do not add"),
    ("lean", "(she - he)", "(she - he) / np.linalg.norm(she - he)", "Do not scale"),
    ("lean", "@", "*", "products apart"),
]
# Row before, row after, score, and its direction on the sample and in the saved result.
# None is where the lesson claims nothing.
CLAIMS = [
    ("+ centring", "+ normalised start", "grammar %", 1, 1),
    ("+ normalised start", "+ adaptive rate", "topics %", 1, None),
    ("+ normalised start", "+ adaptive rate", "WordSim", None, 1),
    ("+ normalised start", "+ adaptive rate", "analogies %", None, 1),
    ("+ normalised start", "+ adaptive rate", "grammar %", None, -1),
    ("+ adaptive rate", "bias back at 0", "grammar %", -1, -1),
    ("+ adaptive rate", "bias back at 0", "topics %", -1, -1),
    ("+ negative sampling", "+ shuffling", "topics %", 1, 1),
    ("+ negative sampling", "+ shuffling", "grammar %", None, 1),
    ("+ shuffling", "+ subsampling", "grammar %", -1, -1),
    ("+ shuffling", "+ subsampling", "topics %", -1, 0),
    ("+ shuffling", "+ subsampling", "WordSim", None, 1),
    ("+ subsampling", "τ = 0.001", "grammar %", 1, None),
    ("+ window of 5", "+ blocks", "grammar %", None, -1),
    ("+ blocks", "+ more text", "WordSim", 1, 1),
    ("+ blocks", "+ more text", "analogies %", 1, 1),
    ("+ more text", "+ one table", "analogies %", None, 1),
    ("+ more text", "+ one table", "grammar %", None, -1),
    ("+ falling rate", "+ wider vectors", "analogies %", None, 1),
    ("+ window of 5", "+ tuned recipe", "WordSim", 1, 1),
    ("+ window of 5", "+ tuned recipe", "analogies %", 1, 1),
    ("+ wider vectors", "+ tuned recipe", "WordSim", None, 1),
    ("+ wider vectors", "+ tuned recipe", "grammar %", None, -1),
    ("+ wider vectors", "+ tuned recipe", "topics %", None, -1),
    ("+ shuffling", "+ tuned recipe", "grammar %", -1, -1),
]


@pytest.fixture(scope="module")
def foreign(run_lesson, foreign_corpus):
    return run_lesson("07", foreign_corpus)


@pytest.mark.parametrize(("exercise", "old", "new", "hint"), SLIPS)
def test_a_slip_is_refused_with_its_own_hint(lesson, exercise, old, new, hint):
    assert hint in lesson.hint(exercise, lesson.edited(exercise, old, new))


@pytest.mark.parametrize(("before", "after", "score", "here", "saved"), CLAIMS)
def test_a_change_does_what_the_lesson_says(lesson, before, after, score, here, saved):
    for ladder, direction in [(lesson["ladder"], here), (SAVED["ladder"], saved)]:
        assert direction is None or effects(ladder, before, after)[score].direction == direction


def test_centring_and_a_wider_window_add_little(lesson):
    for ladder in (lesson["ladder"], SAVED["ladder"]):
        centring = effects(ladder, "lesson 4, small", "+ centring")
        assert all(effect.after - effect.before < 7 for effect in centring.values())
        wider = effects(ladder, "+ subsampling", "+ window of 5")
        assert all(effect.direction < 1 for effect in wider.values())
    lines = lesson.cell("random cosine").printed.splitlines()
    as_trained, centred = (float(line.split()[-1]) for line in lines)
    assert as_trained > 0.8
    assert abs(centred) < 0.05


def test_more_text_and_wider_vectors_are_the_large_gains():
    ladder = SAVED["ladder"]
    gains = {}
    for before, after in pairwise(row for row in ladder if row.startswith("+")):
        effect = effects(ladder, before, after)["analogies %"]
        gains[after] = effect.after - effect.before
    del gains["+ tuned recipe"]  # several changes at once, as the lesson says
    assert sorted(gains, key=gains.get)[-2:] == ["+ wider vectors", "+ more text"]
    assert all(abs(gains[row]) < 3 for row in ("+ blocks", "+ weight decay", "+ falling rate"))


def test_the_large_first_gradient_comes_from_the_start(lesson):
    assert lesson["first_gradient"]["0"] > 5 * lesson["first_gradient"]["-log V"]


def test_subsampling_takes_the_frequent_words_and_the_paper_takes_more(lesson):
    assert lesson["top_share"]["after"] < lesson["top_share"]["before"] / 2
    rows = [line.split() for line in lesson.cell("'C code'").printed.splitlines()[1:]]
    extra = [int(code[:-1]) - int(paper[:-1]) for *_, paper, code in rows]
    assert extra[0] <= 1
    assert extra[-1] == 0
    assert min(extra) >= 0
    assert max(extra) > 10
    stays = lesson["chance_to_stay"](torch.tensor(lesson["share"][1:]), 1e-4)
    assert stays.numpy() == pytest.approx(lesson["keep"][1:], abs=1e-5)


def test_the_block_steps_agree_with_autograd_and_the_helper(lesson):
    assert lesson["gap"] < 1e-4
    assert lesson["pairs_in_block"] > 10 * 16
    torch.manual_seed(0)
    arguments = (torch.randn(2_048, 8), lesson["band"], torch.rand(2_048), 3.0)
    ours, helpers = lesson["tied_directions"](*arguments), fast.tied_directions(*arguments)
    assert torch.allclose(ours, helpers, atol=1e-4)


def test_the_sample_cannot_show_gender_and_the_saved_result_does(lesson):
    cell = lesson.cell('show_against_chance("leans"')
    assert "cannot show" in cell.printed
    assert "SAVED RESULT on wiki17m" in cell.printed
    assert "run in advance" in " ".join(cell.printed.split())
    assert "python -m" not in lesson.printed
    assert "saved result, corpus: wiki17m" in cell.shown[-1]["text/plain"]
    leans = SAVED["leans"]["words"]
    assert lesson["leans"]["words"].keys() < leans.keys()  # the sample lacks most of the jobs
    assert "president" in beyond_chance(SAVED["leans"])
    assert max(leans["president"]) < 0
    assert min(leans["dancer"] + leans["singer"]) > 0
    assert {"dancer", "singer"} & set(beyond_chance(SAVED["leans"])) == {"singer"}
    assert "nurse" in lesson.cell("jobs = ").printed


def test_star_is_near_both_of_its_senses(lesson):
    for senses in (lesson["senses"], SAVED["senses"]):
        clear = set(beyond_chance(senses))
        assert clear & {"sun", "planet", "galaxy"}
        assert clear & {"film", "actor", "movie"}


def test_your_own_text_is_explored_and_exported(lesson, foreign_corpus, capsys):
    course = lesson.folder / "exports/sample/vectors.bin"
    before = course.read_bytes()
    with (
        mock.patch.dict(lesson.namespace, lesson.cells[-1].names, my_text=foreign_corpus) as names,
        contextlib.chdir(lesson.folder),
    ):
        for text in ("load_my_text", "extras.explore", "save_word2vec"):
            exec(lesson.cell(text).source, names)
    mine = lesson.folder / "exports/κείμενο-txt"
    words = (mine / "metadata.tsv").read_text(encoding="utf-8").split()
    assert set(words) <= set(foreign_corpus.read_text(encoding="utf-8").split())
    assert f"(corpus: {foreign_corpus.name})" in capsys.readouterr().out
    assert (mine / "vectors.bin").exists()
    assert course.read_bytes() == before


def test_the_advice_on_a_text_without_spaces_works_and_a_failure_keeps_your_vectors(
    lesson, tmp_path
):
    letters = np.random.default_rng(0).choice([chr(0x4E00 + i) for i in range(80)], (300, 9))
    (tmp_path / "mine.txt").write_text("。".join(map("".join, letters)), encoding="utf-8")
    source = lesson.cell("load_my_text").source
    names = lesson.cells[-1].names | {"my_text": str(tmp_path / "mine.txt")}
    with pytest.raises(LabError, match="no spaces") as stop:
        exec(source, names)
    exec(str(stop.value).splitlines()[1].strip(), names)
    exec(source, names)
    assert names["my_vectors"].corpus == "mine.txt"
    assert names["corpus"] is lesson["corpus"]
    names["my_text"] = str(tmp_path / "absent.txt")
    with pytest.raises(LabError, match="no file"):
        exec(source, names)
    assert names["my_vectors"].corpus == "mine.txt"


def test_tables_fit_a_phone(lesson, foreign):
    assert not lesson.wide_tables()
    assert not foreign.wide_tables()


def test_another_language_gets_the_saved_results_and_the_skipped_words(foreign):
    assert "SAVED RESULT on wiki17m" in foreign.cell('switches["shuffle"]').printed
    assert "she, he, nurse" in " ".join(foreign.cell("jobs = ").printed.split())
    assert "nan" not in foreign.printed.split()
    assert "<ol" in foreign.cell("extras.explore").shown[0]["text/html"]


def test_the_command_saves_what_the_lesson_measures(foreign, foreign_corpus, tmp_path):
    out = tmp_path / "saved.json"
    with mock.patch.dict(os.environ):
        for part in command.PARTS:
            command.main(foreign_corpus, [part], out)
    saved = json.loads(out.read_text(encoding="utf-8"))
    assert saved["command"].endswith(foreign_corpus.name)
    assert saved["words"] == 20_000
    assert saved["results"].keys() == SAVED.keys()
    assert list(saved["results"]["ladder"]) == list(SAVED["ladder"])
    assert set(foreign["ladder"]) - set(SAVED["ladder"]) == {"τ = 0.001"}
    assert np.isfinite([[*run.values()] for runs in SAVED["ladder"].values() for run in runs]).all()
