"""course.toml and the late policy."""

import shutil
from datetime import datetime

import pytest
from fixed_term import CHECKOUT, copy_of_term, fixed_root
from support import replace_in

from autograder.authoring.contradictions import refuse_contradictions
from autograder.course.loading import load_course
from autograder.course.placeholders import filled, term_values, unknown_placeholder
from autograder.course.sources import source_notebooks
from w2vgrade.shared.settings import Training
from w2vlab import LabError, recipes

EXTENSION = '# "111000001" = 2026-10-24 23:59:00'
SHARES = "weights = 1, noise_words = 1, loss = 6, gradients = 2, large_scores = 0"


@pytest.fixture
def term(tmp_path):
    return copy_of_term(tmp_path / "term")


def changed(term, old, new):
    """With `old` empty, `new` is added at the end."""
    replace_in(term / "course.toml", old or "[publish]", new if old else f"{new}\n[publish]")
    return load_course(term)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("model = 40", "model = -1", "points.model"),
        ("model = 40", 'model = "many"', "points.model"),
        ("model = 40", "modle = 40", "points.model"),
        ("model = 40", "model = 40\nessay = 5", "points.essay"),
        ("model = 40", "model = 40\ngradeint = 5", "points.gradeint.*Did you mean gradient"),
        ("deadline = 2026-10-21 23:59:00", 'deadline = "01/02/2027"', "lab.deadline"),
        ("deadline = 2026-10-21 23:59:00", "deadline = 2026-13-21", "deadline ="),
        ("Asia/Taipei", "Asia/Nowhere", "lab.time_zone"),
        ('"Lab10"', '"../Lab"', "lab.name"),
        ("percent_per_day", "percent_a_day", "Did you mean percent_per_day"),
        (EXTENSION, '"111" = "soon"', "extensions.111"),
        ("", "[recipe.long]\nembed_size = 0", "recipe.long.embed_size"),
        ("", "[recipe.short]\nembedsize = 8", "recipe.short.embedsize.*Did you mean embed_size"),
        ("", "[recipe.short]\nvocabulary_size = 60", "recipe.short.num_sampled"),
        ("", "[recipe.long]\nsteps = 1000", "recipe.long.steps"),
        ("", "[recipe]\nembed_size = 8", r"recipe.embed_size.*under \[recipe.long\]"),
        ("", '[questions.why]\ntitle = "Why"\ndescripton = ""', "Did you mean description"),
        ("", "[shares.modle]\nloss = 1", "shares.modle.*Did you mean model"),
        ("", "[shares.curve]\nloss = 1", "shares.curve is not a part that has shares"),
        ("", "[shares.model]\nlos = 1", "shares.model.los is not a check. Did you mean loss"),
        ("", "[shares.model]\nloss = 1", "shares.model.weights is missing"),
        ("", "[shares.model]\nloss = -1", "shares.model.loss = -1"),
        ("", "[shares.fault]\ntest = 0\nmend = 0", "shares.fault are all 0"),
        ("lessons = []", 'lessons = ["08_more"]', "publish.lessons has 08_more"),
        ("lessons = []", 'lessons = ["Lab10"]', "publish.lessons has Lab10.ipynb, with a `model`"),
        ("lessons = []", 'assignment = "Lab1"', "publish.assignment.*Did you mean Lab10.ipynb"),
    ],
)
def test_a_mistake_is_named_by_its_key(term, old, new, named):
    with pytest.raises(LabError, match=named):
        source_notebooks(changed(term, old, new))


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (EXTENSION, '"111" = 2026-10-21 23:58:00', "extensions.111.*earlier than lab.deadline"),
        (EXTENSION, "b7 = 2026-10-24\nB7 = 2026-10-25", "extensions.B7 and extensions.b7"),
        ("max_percent = 100", "max_percent = 5", "late.max_percent"),
        ("stall_seconds = 20", "stall_seconds = 900", "limits.stall_seconds"),
        ("file_mb = 30", "file_mb = 5000", "limits.file_mb"),
        ("", '[questions.why]\ntitle = "Why"', "questions.why.*no points.why"),
    ],
)
def test_a_contradiction_loads_but_is_not_released(term, old, new, named):
    course = changed(term, old, new)
    with pytest.raises(LabError, match=named):
        refuse_contradictions(course)


def test_last_terms_extension_makes_nobody_late(term):
    changed(term, "2026-10-21", "2027-03-14")
    course = changed(term, '# "111000001"', '"111000001"')
    assert course.calendar.deadline("111000001") == course.calendar.deadline()
    assert course.calendar.late_percent("111000001", datetime(2027, 3, 10)) == 0
    assert course.calendar.late_percent("111000001", datetime(2027, 3, 15, 12)) == 10


def test_the_first_format_loads_with_defaults():
    course = load_course(CHECKOUT / "tests/released/360d0af")
    training = Training.of(course)
    assert (training.corpus_name, course.settings.lab.term, course.questions) == ("text8", "", [])
    assert (training.recipe(10**7), training.recipe(10**5)) == (recipes.LECTURE, recipes.SMALL)


def test_the_rubric_has_the_shares_and_titles_of_the_settings(term):
    changed(term, "model = 40", "model = 40\nwhy = 5")
    question = '[questions.why]\ntitle = "Noise"\ndescription = """You find\n  P(a | b)"""'
    course = changed(term, "", f"[shares]\nmodel = {{ {SHARES} }}\n{question}")
    assert course.shares["model"]["loss"] == 0.6
    assert course.questions == ["why"]
    assert course.rules.rubric["why"] == "Noise: You find P(a | b)"
    rubric = term_values(course)["rubric"]
    assert "weights 10%, noise_words 10%, loss 60%, gradients 20%* | 40 |" in rubric
    assert r"| `why` | Noise: You find P(a \| b) | 5 |" in rubric
    assert "**105**" in rubric


def test_sizes_and_losses_follow_the_recipe_and_its_reference(term):
    values = term_values(load_course(term))
    assert [values[name] for name in ("steps", "first_loss", "last_loss")] == [
        "80,000",
        "180",
        "5.6",
    ]
    assert "published=True" in values["expected_curve"]
    values = term_values(changed(term, "", "[recipe.long]\nembed_size = 128"))
    assert values["embed_size"] == "128"
    assert "published" not in values["expected_curve"]
    values = term_values(changed(term, "[lab]", '[lab]\ncorpus = "Sample"\nterm = "Spring 2027"'))
    assert filled("{{ Lab_Title }}: {{embed_size}}", values) == "Lab10, Spring 2027: 64"
    assert values["expected_curve"].startswith("On the sample")
    assert values["last_loss"] == "4.0"


@pytest.mark.parametrize(
    ("text", "is_code", "unknown"),
    [
        ("Due {{dedline}}.", False, True),
        ("$k = {{ num sampled }}$", False, True),
        ('hand_in(lab="{{labb}}")', True, True),
        (r"$\frac{{ab}}{{cd}} + x^{{ab}}$", False, False),
        ('print(f"{{braces}}", {{1}})', True, False),
    ],
)
def test_an_unknown_placeholder_is_told_from_other_braces(text, is_code, unknown):
    assert bool(unknown_placeholder(text, {"deadline": ""}, is_code)) == unknown


@pytest.mark.parametrize(
    "written", ["2026-10-21", '"21 Oct 2026"', '"2026/10/21 11:59 PM"', "2026-10-21T15:59:00Z"]
)
def test_deadlines_as_people_write_them(term, written):
    course = changed(term, "2026-10-21 23:59:00", written)
    assert course.calendar.deadline() == load_course(fixed_root()).calendar.deadline()


@pytest.mark.parametrize(
    ("student", "moment", "percent"),
    [
        ("1", "2026-10-21 23:59:59", 0),
        ("1", "2026-10-22 00:00", 10),
        ("1", "2026-10-21 16:00+00:00", 10),
        ("1", "2026-10-22 23:59", 10),
        ("1", "2026-10-23 00:00", 20),
        ("1", "2027-10-23 00:00", 100),
        ("b7", "2026-10-24 12:00", 0),
        ("b7", "2026-10-25 12:00", 10),
    ],
)
def test_the_late_policy(term, student, moment, percent):
    course = changed(term, '# "111000001"', '"B7"')
    assert course.calendar.late_percent(student, datetime.fromisoformat(moment)) == percent


@pytest.mark.parametrize(("moment", "percent"), [("00:14", 0), ("00:15", 10)])
def test_grace_minutes_are_free_and_then_count(term, moment, percent):
    course = changed(term, "grace_minutes = 0", "grace_minutes = 15")
    assert (
        course.calendar.late_percent("1", datetime.fromisoformat(f"2026-10-22 {moment}")) == percent
    )


@pytest.mark.parametrize("has_settings", [False, True])
def test_the_installed_pack_stands_in_aloud_and_is_never_written(
    term, monkeypatch, capsys, has_settings
):
    shutil.rmtree(term / "solutions")
    monkeypatch.chdir(term if has_settings else term.parent)
    course = load_course()
    assert ("no solutions/" if has_settings else "no course.toml") in capsys.readouterr().out
    with pytest.raises(LabError, match="in a checkout"):
        course.editable_root()
