import pytest

SIGNATURES = {
    "softmax": "softmax(s)",
    "next_word_loss": "next_word_loss(s, t)",
    "softmax_share": "softmax_share(V)",
}
SLIPS = [
    ("softmax", "s / s.sum()", "Take the exponential"),
    ("softmax", "s.exp()", "Now divide"),
    ("softmax", "(s - s.max()).exp()", "Now divide"),
    ("softmax", "s.exp() / s.exp().sum()", "before you take the exponential"),
    ("softmax", "(s - s.min()).exp() / (s - s.min()).exp().sum()", "not the mean or the smallest"),
    ("softmax", "(s - s.mean()).exp() / (s - s.mean()).exp().sum()", "not the mean"),
    ("softmax", "(s - s.max()).exp() / s.exp().sum()", "top and on the bottom"),
    ("softmax", "five_scores.softmax(0)", "top and on the bottom"),
    ("next_word_loss", "s[t] - s.logsumexp(0)", "log-probability"),
    ("next_word_loss", "s.softmax(0)[t]", "That is the probability"),
    ("next_word_loss", "(s - s.max()).exp().sum().log() - s[t]", "Add the largest score back"),
    ("next_word_loss", "s.logsumexp(0)", "That is log Z"),
    ("next_word_loss", "s.logsumexp(0) - s[1]", "depend on `target`"),
    ("next_word_loss", "s.exp().sum().log() - s[t]", "too large"),
    ("next_word_loss", "-(s.exp() / s.exp().sum())[t].log()", "too large"),
    ("next_word_loss", "-s.softmax(0)[t].log()", "rounds to 0"),
    ("softmax_share", "V / (32 + V)", "three vectors"),
    ("softmax_share", "96 / (96 + V)", "share of the hidden layer"),
    ("softmax_share", "V / 96", "both layers"),
    ("softmax_share", "64 * V / (96 * 64 + 96 * V)", "only looks rows up"),
    ("softmax_share", "100 * V / (96 + V)", "percentage"),
    ("softmax_share", "100 / 196", "from 64 to V"),
]


@pytest.mark.parametrize(("exercise", "answer", "advice"), SLIPS)
def test_each_slip_gets_its_hint(lesson, exercise, answer, advice):
    assert advice in lesson.hint(exercise, f"def {SIGNATURES[exercise]}: return {answer}")


def test_every_exercise_has_slips(lesson):
    assert set(lesson.exercises) == {exercise for exercise, *_ in SLIPS}


def test_an_answer_may_change_its_argument_in_place(lesson):
    code = "def softmax(s):\n s -= s.max()\n return s.exp_() / s.sum()"
    assert [lesson.attempt("softmax", code) for _ in range(2)] == ["✓ Correct.\n"] * 2


def test_similar_words_have_the_nearest_rows(lesson):
    assert lesson["distances"].argmin(1).tolist() == [1, 0, 3, 2, 5, 4]


def test_large_scores_overflow_without_the_trick(lesson):
    assert "[inf, inf, inf, inf, inf]" in lesson.printed
    assert lesson.cell("log-sum-exp:").printed.split()[3::2] == ["inf", "102.574"]


def test_the_history_helps(lesson):
    equal, frequency, model = lesson["loss_of"].values()
    assert model + 0.3 < frequency < equal


def test_digits_follow_the_start_of_a_year(lesson):
    digits = {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
    assert set(lesson["likeliest"]["in one nine"][:6]) <= digits
    assert "UNK" in lesson["likeliest"]["he said it"]


def test_work_grows_almost_in_proportion_to_the_vocabulary(lesson):
    sizes, work = lesson["sizes"], lesson["multiplications"]
    assert work[-1] / work[0] == pytest.approx(sizes[-1] / sizes[0], rel=0.1)


def test_tables_fit_a_phone(lesson):
    assert not lesson.wide_tables()


def test_missing_words_are_named_on_a_text_that_is_not_english(lesson, run_lesson, foreign_corpus):
    foreign = run_lesson("01", foreign_corpus)
    assert all(f"No {word!r}" in foreign.printed for word in ["three", "which", "said"])
    assert len(set(foreign["rows"])) == 6
    assert len(foreign["likeliest"]) == 2
    assert "in the vocabulary" not in lesson.printed
