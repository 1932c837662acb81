"""Make lesson 7's saved results again, by running the lesson's own cells on a long corpus.

    python -m benchmarks.saved_results wiki17m.zip [pairs] [blocks]

A part runs the cells that are tagged `saved-<part>`. Together they take some minutes.
"""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import nbformat
import typer

ROOT = Path(__file__).parents[1]
LESSON = ROOT / "solutions" / "07_vectors_that_work.ipynb"
SAVED = ROOT / "w2vlab" / "extras" / "saved-results.json"
PARTS = ["pairs", "blocks"]
VARIABLES = ["ladder", "leans", "senses"]


def main(
    corpus: Annotated[Path, typer.Argument(exists=True)],
    parts: Annotated[list[str] | None, typer.Argument(help="pairs, blocks or both")] = None,
    out: Path = SAVED,
) -> None:
    parts = parts or PARTS
    saved = json.loads(out.read_text(encoding="utf-8")) if out.exists() else {}
    earlier = saved["results"] if saved.get("corpus") == corpus.stem else {}
    if not set(parts) <= set(PARTS) or not (earlier or "pairs" in parts):
        raise typer.BadParameter("The parts are pairs and blocks. A new corpus needs pairs first.")

    os.environ["W2VLAB_CORPUS"] = str(corpus)
    names: dict[str, Any] = {} if "pairs" in parts else earlier
    for cell in nbformat.read(LESSON, as_version=4).cells:
        if any(f"saved-{part}" in cell.metadata.get("tags", []) for part in parts):
            exec(cell.source, names)

    saved = {
        "corpus": corpus.stem,
        "words": len(names["corpus"].ids),
        "command": f"python -m benchmarks.saved_results {corpus.name}",
        "results": {name: names[name] for name in VARIABLES if name in names},
    }
    write_rounded(saved, out)


def write_rounded(saved: dict[str, Any], out: Path) -> None:
    rounded = json.loads(json.dumps(saved), parse_float=lambda text: round(float(text), 4))
    out.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
