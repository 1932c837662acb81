import argparse
from pathlib import Path

from benchmarks import answers, grading, own_runs, projects, saving, slips, steps, training

PARTS = {
    "corpus": training.corpus,
    "lecture": training.lecture,
    "fast": training.fast,
    "scale": training.scale,
    "grading": grading.speed,
    "saving": saving.saving,
    "steps": steps.spellings,
    "busy": steps.busy,
    "sandboxes": grading.sandboxes,
    "answers": answers.accuracy,
    "slips": slips.named_terms,
    "projects": projects.try_all,
    "own-runs": own_runs.false_alarms,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument(
        "parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: the first eight)"
    )
    parser.add_argument("--corpus", help="default: text8, or else the sample")
    parser.add_argument("--out", type=Path, default=Path("build/bench"))
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    options.out = options.out.resolve()
    options.out.mkdir(parents=True, exist_ok=True)
    for part in options.parts or list(PARTS)[:8]:
        print(f"\n== {part}", flush=True)
        PARTS[part](options)
