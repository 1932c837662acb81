"""The options of this lab's own commands. The `w2vlab` command finds them by an entry point."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from autograder.cli import CourseFile, Out, command, load

_Corpus = Annotated[
    str | None, Option(help="text8, sample, or a file or folder of text, JSON or CSV")
]
_Form = StrEnum("_Form", {"NFKC": "NFKC", "NFC": "NFC"})
_Recipe = StrEnum("_Recipe", ["lecture", "fast"])


@command
def _handin(
    notebook: Path,
    student_id: str,
    anyway: Annotated[bool, Option("--anyway", help="copy unfinished work too")] = False,
) -> None:
    """Check a saved assignment and copy it to its hand-in name."""
    from w2vlab.handin import hand_in

    hand_in(student_id, notebook=notebook, anyway=anyway)


@command
def _train(
    out: Out,
    recipe: _Recipe = _Recipe.lecture,
    corpus: _Corpus = None,
    seed: int = 0,
    effort: Annotated[float, Option(help="with the fast recipe: this many times the work")] = 1.0,
    device: Annotated[str | None, Option(help="cpu, cuda or mps; default: the best")] = None,
    field: Annotated[str | None, Option(help="the text's field, in JSON or CSV")] = None,
    lines: Annotated[bool, Option("--lines", help="no window crosses the end of a line")] = False,
    tokenizer: Annotated[str | None, Option(help="a function, such as list or jieba.lcut")] = None,
    vocabulary_size: Annotated[int | None, Option(min=2)] = None,
    min_count: Annotated[int | None, Option(min=1, help="rarer words become UNK")] = None,
    unicode_form: _Form = _Form.NFKC,
    course: CourseFile = None,
) -> None:
    """Train vectors. Writes curve.csv and vectors.bin."""
    from w2vgrade.commands.train import train_recipe

    train_recipe(
        recipe,
        corpus,
        out,
        seed,
        course,
        effort,
        device,
        field=field,
        lines=lines,
        tokenizer=tokenizer,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        unicode_form=unicode_form.value,
    )


@command
def _reference(
    corpus: _Corpus = None,
    seeds: Annotated[int | None, Option(min=1)] = None,
    course: CourseFile = None,
) -> None:
    """Regenerate the reference loss curves: one corpus's, or the sample's and the grading run's."""
    from autograder.course.sources import assignment
    from w2vgrade.word2vec.reference import regenerate

    loaded = load(course)
    print(f"Wrote {regenerate(loaded, assignment(loaded), corpus, seeds)}")
    for task in () if corpus else loaded.tasks:
        for path in task.regenerate(loaded):
            print(f"Wrote {path}")


@command
def _site(
    corpus: _Corpus = "sample", out: Out = Path("build/site"), course: CourseFile = None
) -> None:
    """Build a static site of the executed lessons, without answers."""
    from autograder.authoring.site import build_site
    from autograder.course.markers import marker_for_own_code

    loaded, source = load(course), _from_any_folder(corpus)
    print(f"Open {build_site(loaded, out, marker_for_own_code(loaded).mark, W2VLAB_CORPUS=source)}")


@command
def _kit(
    corpus: _Corpus = "sample", out: Out = Path("build/kit"), course: CourseFile = None
) -> None:
    """Write the slides, polls, plans and sheets for class. They are for staff."""
    from w2vgrade.kit.building import build_kit

    print(f"Open {build_kit(load(course), out, _from_any_folder(corpus))}")


@command
def _quiz(out: Out = Path("grading")) -> None:
    """Write a five-minute check on paper for each student of a graded folder, and its key."""
    from w2vgrade.quiz.printing import write_quiz

    write_quiz(out)


def _from_any_folder(corpus: str | None) -> str:
    path = Path(corpus or "sample")
    return str(path.resolve() if path.exists() else path)


@command
def _demo(
    every_lesson: Annotated[bool, Option("--all", help="run every lesson, not only one")] = False,
    out: Out = Path("build/demo"),
    course: CourseFile = None,
) -> None:
    """Run a lesson, the release and a synthetic class on the sample."""
    from w2vgrade.commands.demo import run_demo

    run_demo(load(course), out, every_lesson)
