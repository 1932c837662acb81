def test_the_check_of_encode_names_dropped_words(lesson):
    code = "def encode(text, word_to_id): return [word_to_id[w] for w in text if w in word_to_id]"
    assert "Do not drop" in lesson.attempt("encode", code)


def test_a_center_has_three_targets_on_average(lesson):
    assert "3.00 pairs" in lesson.cell("pairs for each word").printed
    assert "image/png" in lesson.cell("Zipf").shown[0]


def test_it_runs_on_a_text_that_is_not_english(run_lesson, foreign_corpus):
    assert run_lesson("02", foreign_corpus)["corpus"].name == foreign_corpus.name
