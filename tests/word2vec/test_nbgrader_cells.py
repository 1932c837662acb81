from support import class_from, replace_in

from autograder.course.loading import load_course
from autograder.course.sources import assignment
from autograder.notebook.parts import grade_id
from w2vgrade import nbgrader_cells
from w2vgrade.word2vec.mistakes import MISTAKES


def test_plain_nbgrader_marks_by_the_instructors_shares(pack, monkeypatch):
    shares = "{ weights = 1, noise_words = 1, loss = 0, gradients = 0, large_scores = 0 }"
    replace_in(pack / "course.toml", "[late]", f"[shares]\nmodel = {shares}\n[late]")
    (cell,) = [c for c in assignment(load_course(pack)).cells if grade_id(c) == "model_test"]
    monkeypatch.setattr(nbgrader_cells, "_given", [])
    namespace = {"Word2Vec": class_from(MISTAKES["no correction"].answer)}
    exec(cell.source.replace("mark_class(globals", "points = mark_class(globals"), namespace)
    assert namespace["points"] == 40
