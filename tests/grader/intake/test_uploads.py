"""Modules beside a notebook, limits that students share, and the store."""

import pytest
from grader.intake.lms_downloads import ADA, BO, LAYOUTS, by_id, take_in
from support import zip_of

from autograder.core.settings import Limits
from autograder.intake.uploads import Unpacker
from w2vlab import LabError


def modules(folder, files):
    return {
        student_id: {
            name: (folder / "store" / f"{digest}.py").read_text()
            for name, digest in row.modules.items()
        }
        for student_id, row in by_id(take_in(folder, files)).items()
    }


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_student_gets_their_own_modules(tmp_path, layout):
    files = {}
    for one in (ADA, BO):
        files[LAYOUTS[layout](one, f"Lab10_{one.student_id}.ipynb", 0)] = "answer"
        files[LAYOUTS[layout](one, "mine.py", 0)] = one.first
    files[LAYOUTS[layout](ADA, "code.zip", 0)] = zip_of({"nets/layers.py": "more"})
    assert modules(tmp_path, files) == {
        "900000001": {"mine.py": "Ada", "nets/layers.py": "more"},
        "900000002": {"mine.py": "Bo"},
    }


def test_in_a_shared_folder_only_a_module_with_the_id_is_someones(tmp_path):
    files = {"Lab10_900000001.ipynb": "answer", "Lab10_900000002.ipynb": "answer"}
    files |= {"mine.py": "whose?", "mine_900000002.py": "Bo", "900000003/mine.py": "Cy"}
    files |= {"900000004/lab/Lab10.ipynb": "answer", "900000004/lab/mine (1).py": "new"}
    files |= {"900000004/lab/mine.py": "old", "900000004/lab/big.py": " " * 1_000_001}
    assert modules(tmp_path, files) == {
        "900000001": {},
        "900000002": {"mine.py": "Bo", "mine_900000002.py": "Bo"},
        "900000003": {},
        "900000004": {"mine.py": "new"},
    }


CLASS = {f"9000000{n}/Lab10.ipynb": f"answer {n}" for n in range(10, 30)}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("name", "count", "size"),
    [
        (".venv/lib/m{}.py", 190, 1),
        ("data/{}.txt", 400, 1),
        ("env/m{}.py", 400, 1),
        ("old/v{}.ipynb", 30, 50_000),
    ],
)
def test_one_upload_never_uses_up_the_classs_limits(tmp_path, packed, name, count, size):
    own = {name.format(n): " " * size for n in range(count)} | {"Lab10.ipynb": "answer"}
    own = (
        {"900000001.zip": zip_of(own)} if packed else {f"900000001/{k}": v for k, v in own.items()}
    )
    others = (
        {f"{path[:9]}.zip": zip_of({path: text}) for path, text in CLASS.items()}
        if packed
        else CLASS
    )
    rows = by_id(take_in(tmp_path, own | others, files=200, unpacked_mb=1))
    assert len(rows) == 21
    assert all(row.digest and row.file.endswith("/Lab10.ipynb") for row in rows.values())


def test_a_class_past_the_limits_is_refused(tmp_path):
    with pytest.raises(LabError, match="limits.unpacked_mb"):
        take_in(tmp_path, dict.fromkeys(CLASS, " " * 100_000), unpacked_mb=1)


def test_litter_in_a_folder_is_listed_once_and_never_walked(tmp_path):
    for path in ("111/.venv/lib/a.py", "111/.venv/lib/b.py", "111/Lab10.ipynb"):
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / path).write_text("answer")
    uploads = Unpacker(tmp_path / "store", Limits(files=1)).unpack(
        tmp_path / "in", tmp_path / "out"
    )
    assert [(u.path, bool(u.digest)) for u in uploads] == [
        ("111/.venv", False),
        ("111/Lab10.ipynb", True),
    ]


def test_a_damaged_stored_upload_is_mended(tmp_path):
    files = {"111/Lab10.ipynb": "answer whole", "111/mine.py": "module"}
    before = take_in(tmp_path, files).submissions
    for path in (tmp_path / "store").iterdir():
        path.write_bytes(path.read_bytes()[:3])
    assert take_in(tmp_path, files).submissions == before
    assert {path.read_text() for path in (tmp_path / "store").iterdir()} == set(files.values())


def test_an_endless_path_is_cut_and_not_read(tmp_path):
    own = zip_of({"a/" * 20_000 + "x.ipynb": "answer", "1_" * 20_000 + ".ipynb": "answer"})
    intake = take_in(tmp_path, {"900000001.zip": own})
    assert "its path is longer" in by_id(intake)["900000001"].problem
