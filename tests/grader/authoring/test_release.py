"""The release publishes only what it was told to, and only what runs."""

import shutil
import zipfile

import nbformat
import pytest
from fixed_term import CHECKOUT, fixed_root
from grader.authoring.tiny_lessons import files_in, quick_release, write_lesson
from support import release_of, replace_in

from autograder.authoring import lessons
from autograder.authoring.generation import generate, left_out, student_zip
from autograder.authoring.layout import helper_files, released_files, start
from autograder.authoring.leaks import find_leaks
from autograder.course.loading import load_course
from autograder.course.sources import SET_UP, assignment_path, lesson_paths, source_notebooks
from autograder.notebook.parts import grade_id
from w2vlab import LabError

EXERCISE = "def one():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"


@pytest.fixture
def ran(monkeypatch):
    """The titles of the lessons that would have been run."""
    titles = []

    def note(course, notebook, files, **environment):
        titles.append(notebook.cells[0].source.removeprefix("# Lesson "))

    monkeypatch.setattr(lessons, "execute_as_student", note)
    return titles


def test_the_committed_release_is_current_and_repeatable():
    course = load_course(CHECKOUT)
    files = generate(course)
    assert files == released_files(course), "run `make release`"
    assert student_zip(course, files) == student_zip(course, generate(course))


def test_nothing_leaks():
    course = load_course(CHECKOUT)
    files = released_files(course) | helper_files(course)
    assert find_leaks(source_notebooks(course), files) == []
    assert not any(b"class Word2Vec(" in data for data in helper_files(course).values())
    assert not any(b"{{" + word in data for data in files.values() for word in (b"lab", b"points"))


def test_sources_are_clean():
    course = load_course(CHECKOUT)
    for path in [*lesson_paths(course), assignment_path(course)]:
        cells = nbformat.read(path, 4).cells
        assert not any(cell.get("outputs") or not cell.id for cell in cells), path.name
        assert "**Time:**" in cells[0].source, path.name
        assert any("## Summary" in cell.source for cell in cells), path.name


def test_a_leak_is_found():
    course = load_course(fixed_root())
    sources, files = source_notebooks(course), released_files(course)
    answer = next(cell.source for cell in sources["Lab10"].cells if grade_id(cell) == "model")
    unmarked = "\n".join(line for line in answer.splitlines() if "###" not in line).encode()
    assert "notes.py has solution" in find_leaks(sources, files | {"notes.py": unmarked})[0]
    for marker in (b"## Begin Solution", b"=== BEGIN MARKING SCHEME"):
        assert find_leaks(sources, files | {"a.md": marker})


def test_what_is_not_declared_is_named_and_left_out(term, ran, capsys):
    write_lesson(term, "01", "x = 1")
    write_lesson(term, "Untitled", "class Word2Vec: 'right'", declared=False)
    solutions = term / "solutions"
    (solutions / "Lab10-Copy1.ipynb").write_bytes((solutions / "Lab10.ipynb").read_bytes())
    (solutions / "checkpoints").mkdir()
    strays = ["scratch.py", "broken.ipynb", "student/answers.md", "checkpoints/mine.pt"]
    for name in [*strays, "student/words.txt"]:
        (solutions / name).write_text("{")
    replace_in(term / "course.toml", "[publish]", '[publish]\nfiles = ["words.txt"]')
    names = zipfile.ZipFile(quick_release(term)).namelist()
    assert {name for name in names if not name.startswith(("w2vlab", "labcheck"))} == {
        *("01.ipynb", "Lab10.ipynb", "README.md", "environment.yml", "requirements.txt"),
        "words.txt",
    }
    named, _, rest = capsys.readouterr().out.partition("Running the lessons")
    assert {line.removeprefix("  solutions/") for line in named.splitlines()[1:]} == {
        *("Untitled.ipynb", "Lab10-Copy1.ipynb", "checkpoints/"),
        *strays[:3],
    }
    assert "Published: 01.ipynb, Lab10.ipynb, words.txt" in rest
    assert "New: 01.ipynb, words.txt" in rest
    assert "loss: 14 (35%)" in rest


def test_only_lessons_whose_code_changed_are_run(term, ran, capsys):
    write_lesson(term, "01", "x = 1", "md:Due {{deadline}}.")
    write_lesson(term, "02", EXERCISE)
    quick_release(term)
    assert sorted(ran) == ["01", "02", "02"]

    def run_after(path, old, new, **options):
        replace_in(term / path, old, new)
        (term / "build/lessons-run.json").unlink(missing_ok=True)  # as in a fresh clone
        ran.clear(), capsys.readouterr()
        quick_release(term, **options)
        return sorted(set(ran))

    assert run_after("course.toml", "2026-10-21", "2027-03-14") == []
    assert "Changed: 01.ipynb, Lab10.ipynb, README.md\n" in capsys.readouterr().out
    assert run_after("solutions/02.ipynb", "return 1", "return 2") == ["02"]
    assert "Nothing has changed since the last release." in capsys.readouterr().out
    assert run_after("solutions/Lab10.ipynb", SET_UP, f"{SET_UP} new.") == ["01", "02"]
    assert run_after("course.toml", "[late]", "[late]", run_all=True) == ["01", "02"]
    released = [nbformat.read(term / f"notebooks/{n}.ipynb", 4) for n in ("01", "02", "Lab10")]
    (set_up,) = {notebook.cells[1].source for notebook in released}
    assert set_up.startswith(f"{SET_UP} new.")


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        (
            ["sacks = 1", "y = 2\nprint(bags)"],
            r"03.ipynb, with its answers.*cell 4 \(id c2.*line 2: print\(bags\).*NameError",
        ),
        ([EXERCISE, "print(one())"], r"03.ipynb, as students get it.*cell 4 \(id c2"),
        (["import nbgrader"], "03.ipynb.*ModuleNotFoundError"),
        (["x = 1", "md:Due {{dedline}}"], r"03.ipynb, cell 4 \(id c2.*Did you mean deadline"),
        ([EXERCISE.replace("### END", "#")], "cannot generate the release from 03.ipynb.*end solu"),
    ],
)
def test_a_broken_lesson_is_named_with_its_cell_and_replaces_nothing(term, sources, cause):
    write_lesson(term, "03", f"{SET_UP} the release fills this in", *sources)
    with pytest.raises(LabError, match=f"(?s){cause}"):
        quick_release(term)
    assert files_in(term / "notebooks") == files_in(fixed_root() / "notebooks")
    assert not (term / "dist").exists()


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        ("solutions/Lab10.ipynb", "HIDDEN TESTS", "HIDDEN_TEST", "would leak"),
        ("solutions/Lab10.ipynb", "softplus(-real_z)", "softplus(real_z)", "stale.*make reference"),
        ("solutions/Lab10.ipynb", "plot_tsne(learned)", "plots", "loses marks for report"),
        ("solutions/student/README.md", "{{lms}}", "{{lsm}}", "README.md: {{lsm}}"),
        ("course.toml", '# "111000001" = 2026-10-24', '"111" = 2026-03-01', "extensions.111"),
    ],
)
def test_a_failed_release_leaves_the_old_one_whole(term, path, old, new, cause):
    replace_in(term / path, old, new)
    with pytest.raises(LabError, match=f"(?s){cause}"):
        release_of(load_course(term))
    assert files_in(term / "notebooks") == files_in(fixed_root() / "notebooks")


def test_a_tasks_files_come_and_go_with_its_points(term, tmp_path, capsys):
    (term / "notebooks/Lab10_123.ipynb").write_bytes((term / "notebooks/Lab10.ipynb").read_bytes())
    before = files_in(term / "notebooks")
    replace_in(term / "course.toml", "[points]", "[points]\ngradient = 20")
    key = "w2vlab_tasks/gradient/key.json"
    assert key in zipfile.ZipFile(quick_release(term)).namelist()
    start(load_course(term), tmp_path / "student")
    assert (tmp_path / "student" / key).is_file()
    assert not (tmp_path / "student/Lab10_123.ipynb").exists()

    replace_in(term / "course.toml", "gradient = 20", "gradient = 0")
    assert key not in zipfile.ZipFile(quick_release(term)).namelist()
    assert "Removed: w2vlab_tasks/" in capsys.readouterr().out
    assert files_in(term / "notebooks") == before
    assert not (term / "notebooks/w2vlab_tasks").exists()


@pytest.mark.parametrize("manifest", ["", "{", '{"files": ["../course.toml"]}'])
def test_without_a_sound_manifest_nothing_is_removed(term, manifest):
    (term / "notebooks/release.json").write_text(manifest)
    (term / "notebooks/mine.ipynb").write_text("{}")
    replace_in(term / "course.toml", '"Lab10"', '"Lab11"')
    quick_release(term)
    assert {p.stem for p in (term / "notebooks").glob("*.ipynb")} == {"Lab10", "Lab11", "mine"}
    assert (term / "course.toml").exists()


def test_a_term_that_lists_seven_lessons_releases_seven(tmp_path):
    for folder in ("solutions", "notebooks"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    shutil.copy(CHECKOUT / "course.toml", tmp_path)
    for name in ("08_modern_embeddings", "09_vectors_at_work"):
        replace_in(tmp_path / "course.toml", f'    "{name}.ipynb",\n', "")
    course = load_course(tmp_path)
    files = generate(course)
    assert [name[:2] for name in files if name[0].isdigit()] == [f"0{n}" for n in range(1, 8)]
    assert "solutions/08_modern_embeddings.ipynb" in left_out(course)
    assert b"08" not in files["README.md"].split(b"**Deadline")[0]
