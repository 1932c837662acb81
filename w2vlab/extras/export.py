"""Write vectors in the formats that other tools read. UNK is left out."""

from pathlib import Path

import numpy as np

from labcheck.files import replacing
from w2vlab.vectors import WordVectors


def save_word2vec(vectors: WordVectors, path: str | Path, binary: bool = True) -> None:
    """The format of the original word2vec tool, most frequent word first."""
    with replacing(Path(path)) as scratch, scratch.open("wb") as file:
        file.write(f"{len(vectors.words) - 1} {vectors.matrix.shape[1]}\n".encode())
        for word, row in zip(vectors.words[1:], vectors.matrix[1:], strict=True):
            numbers = row.astype("<f4").tobytes() if binary else " ".join(map(str, row)).encode()
            file.write(word.encode() + b" " + numbers + b"\n")


def save_projector(vectors: WordVectors, folder: str | Path, count: int = 10_000) -> None:
    """vectors.tsv and metadata.tsv of the most frequent words, for the Embedding Projector."""
    with replacing(Path(folder, "vectors.tsv")) as scratch:
        np.savetxt(scratch, vectors.matrix[1 : count + 1], fmt="%.6g", delimiter="\t")
    with replacing(Path(folder, "metadata.tsv")) as scratch:
        # With a single column, the Projector wants no header.
        scratch.write_bytes("".join(f"{word}\n" for word in vectors.words[1 : count + 1]).encode())
