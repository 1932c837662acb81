"""Get the lab's texts: by download, from a file placed by hand, or out of the package."""

import sys
from dataclasses import dataclass
from pathlib import Path

from labcheck.files import replacing
from w2vlab import LabError
from w2vlab.files import cache_folder, packaged_text


@dataclass(frozen=True)
class Copy:
    """One published form of a text."""

    file_name: str
    checksum: str
    url: str | None = None


TEXT8 = [
    Copy(
        "text8.zip",
        "sha256:a6640522afe85d1963ad56c05b0ede0a0c000dddc9671758a6cc09b7a38e5232",
        "https://mattmahoney.net/dc/text8.zip",
    ),
    Copy(
        "text8.gz",
        "md5:68799af40b6bda07dfa47a32612e5364",
        "https://github.com/piskvorky/gensim-data/releases/download/text8/text8.gz",
    ),
    Copy("text8", "sha256:6e890197040d37d85beb962ae1f041ff1d9a9ca8d20c7d99c85027eebf51dca7"),
]


def cached(copies: list[Copy]) -> Path | None:
    """The first copy that is on this computer and whose checksum is right. Nothing is downloaded."""
    import pooch

    for path, copy in _files_here(copies):
        algorithm, expected = copy.checksum.split(":")
        if pooch.file_hash(path, algorithm) == expected:
            return path
    return None


def fetch(copies: list[Copy]) -> Path:
    """The first copy that is here or can be downloaded, and whose checksum is right."""
    import pooch

    if here := cached(copies):
        return here
    problems = [f"{path} is incomplete or damaged" for path, _ in _files_here(copies)]
    pooch.get_logger().setLevel("WARNING")
    for copy in copies:
        if copy.url:
            try:
                download = pooch.HTTPDownloader(progressbar=_progress_bar(copy), timeout=15)
                # pooch moves a file into place only after its checksum has passed.
                arguments = (copy.url, copy.checksum, copy.file_name, cache_folder())
                return Path(pooch.retrieve(*arguments, downloader=download))
            except OSError:
                problems.append(f"the download from {copy.url} failed")
            except ValueError:
                problems.append(f"{copy.url} sent a damaged file")
    raise LabError(
        f"Could not get {copies[0].file_name}: {'; '.join(problems)}.\n"
        f"To mend this, download {copies[0].url} with a browser, put the file beside the "
        f"notebooks (or in {cache_folder()}), and run the cell again."
    )


def _files_here(copies: list[Copy]) -> list[tuple[Path, Copy]]:
    folders = (Path(), Path("data"), Path("..", "data"), cache_folder())
    places = [(folder / copy.file_name, copy) for folder in folders for copy in copies]
    return [(path, copy) for path, copy in places if path.is_file()]


def _progress_bar(copy: Copy) -> object:
    from tqdm import tqdm

    # With a delay, a mirror that refuses at once leaves no empty bar behind.
    return tqdm(desc=copy.file_name, total=1, unit="B", unit_scale=True, file=sys.stdout, delay=0.5)


def sample_file() -> Path:
    """The offline sample: Wikipedia articles, one on each line, cleaned in the way of text8."""
    path = cache_folder() / "sample.txt"
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_text(packaged_text("sample.txt"), encoding="utf-8")
    return path
