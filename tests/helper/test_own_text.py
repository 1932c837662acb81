"""Text in any language, as people have it on their computers."""

import bz2
import gzip
import io
import lzma
import random
import tarfile

import numpy as np
import pytest
import torch
from support import zip_of

import w2vlab
from w2vlab import LabError
from w2vlab._support import text

FILLER = " ".join(f"w{i}" for i in range(80)) + "\n"
ENGLISH = (
    "I don't know: the King’s ﬁrst, ｆｉｒｓｔ, 𝐅irst and FIRST Acme™ e-mail.\n" + FILLER
) * 20
_DICE = random.Random(0)
CHINESE_WORDS = [chr(0x4E00 + i) + chr(0x5000 + i) for i in range(70)] + ["今天", "公園"]
CLAUSES = [_DICE.choices(CHINESE_WORDS, k=_DICE.randint(2, 5)) for _ in range(600)]
CHINESE = "，".join(map("".join, CLAUSES)) + "。\n"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("W2VLAB_CACHE", str(tmp_path / "cache"))

    def saved(content, name="my text.txt"):
        path = tmp_path / "texts" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


def decoded(corpus):
    return [corpus.words[i] for i in corpus.ids]


def random_vectors(corpus):
    return w2vlab.WordVectors(np.random.default_rng(0).normal(size=(len(corpus.words), 4)), corpus)


def test_one_word_in_four_forms_is_one_word(saved):
    corpus = w2vlab.load_corpus(saved(ENGLISH))
    assert (corpus.words[1], corpus.counts[1]) == ("first", 80)
    assert "acme" in corpus.words


@pytest.mark.parametrize(("ending", "pack"), [("bz2", bz2.compress), ("XZ", lzma.compress)])
def test_packed_text_is_read_and_damage_is_named(saved, ending, pack):
    packed = saved(pack(ENGLISH.encode()), f"a.txt.{ending}")
    for source in (packed, packed.parent):
        assert decoded(w2vlab.load_corpus(source)) == text.split_words(ENGLISH)
    for damaged in (packed.read_bytes()[:-20], b"plain text"):
        with pytest.raises(LabError, match="damaged"):
            w2vlab.load_corpus(saved(damaged, packed.name))


def tar():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "a .7z archive: unpack it first"),
        ("a.txt", b"Rar!\x1a\x07\0", "unpack it if it is an archive"),
        ("a.txt.zst", b"\x28\xb5\x2f\xfd", "a .zst archive"),
        ("a.tar.gz", gzip.compress(tar()), "a .tar archive"),
        ("a.tgz", gzip.compress(tar()), "a .tgz archive"),
        ("a.txt", gzip.compress(b"text"), "unpack it if it is an archive"),
        ("a.docx", zip_of({"word/document.xml": ""}), "a DOCX document"),
    ],
    ids=range(7),
)
def test_another_archive_is_named(saved, name, content, message):
    for source in (path := saved(content, name), path.parent):
        with pytest.raises(LabError, match=message):
            w2vlab.load_corpus(source)


def test_an_archive_among_texts_is_not_skipped_in_silence(saved, capsys):
    saved(b"7z", "b.7z")
    w2vlab.load_corpus(saved(ENGLISH).parent)
    assert "b.7z is a .7z archive" in capsys.readouterr().out


@pytest.mark.parametrize(
    "content",
    [CHINESE, CHINESE + ENGLISH, "きょうは公園を散歩します。" * 9, "วันนี้อากาศดีมากเราไปเดินเล่น " * 9],
    ids=["Chinese", "mixed", "Japanese", "Thai"],
)
def test_text_without_spaces_is_stopped(saved, content):
    with pytest.raises(LabError, match="no spaces between its words"):
        w2vlab.load_corpus(saved(content))


def test_the_line_in_the_message_works_as_shown(saved):
    with pytest.raises(LabError) as stop:
        w2vlab.load_corpus(saved(CHINESE, "小明's.txt"))
    exec(str(stop.value).splitlines()[1].strip(), names := {"w2vlab": w2vlab})
    assert "".join(decoded(names["corpus"])) == CHINESE.replace("，", "")[:-2]


@pytest.mark.parametrize(
    "content",
    [
        " ".join(map(" ".join, CLAUSES)),
        ENGLISH + "今天天氣很好，我們去公園散步。",
        ENGLISH + "안녕하세요 " * 900,
    ],
    ids=["segmented", "a quotation", "Korean"],
)
def test_text_with_spaces_is_not_stopped(saved, content):
    assert decoded(w2vlab.load_corpus(saved(content))) == text.split_words(content)


def test_a_tokenizer_gets_whole_clauses_and_is_never_answered_from_the_cache(saved, monkeypatch):
    def pairs(line):
        return (c[i : i + 2] for c in line.split(",") for i in range(0, len(c), 2))

    monkeypatch.setattr(text, "PIECE", 37)
    path = saved(CHINESE)
    assert len(w2vlab.load_corpus(path, tokenizer=list).words[1]) == 1
    assert decoded(w2vlab.load_corpus(path, tokenizer=pairs)) == sum(CLAUSES, [])


@pytest.mark.parametrize("tokenizer", [" ".join, len, lambda line: [1, 2], "jieba"])
def test_a_wrong_tokenizer_is_explained(saved, tokenizer):
    with pytest.raises(LabError, match="tokenizer must"):
        w2vlab.load_corpus(saved(CHINESE), tokenizer=tokenizer)


def test_the_setting_names_a_tokenizer_for_your_own_text_only(saved, tmp_path, monkeypatch):
    (tmp_path / "w2vlab.ini").write_text("[lab]\ntokenizer = list")
    assert "今" in w2vlab.load_corpus(saved(CHINESE)).words
    assert w2vlab.load_corpus("sample").words[1] == "the"
    monkeypatch.setenv("W2VLAB_TOKENIZER", "not_installed.cut")
    with pytest.raises(LabError, match="not_installed.cut cannot be found"):
        w2vlab.load_corpus(saved(CHINESE))


def test_a_word_is_found_as_typed(saved, capsys):
    vectors = random_vectors(w2vlab.load_corpus(saved(ENGLISH)))
    typed = ["don't", "Don’t", "king's", "ﬁrst", " “First,” ", "e–mail", "", "'", "UNK"]
    assert [*map(vectors.lookup, typed)] == ["don", "don", "king", "first", "first", *[None] * 4]
    w2vlab.show_neighbors(vectors, "don't")
    assert "Nearest to \"don't\", read as 'don'" in capsys.readouterr().out
    with pytest.raises(LabError, match="read as 2 words: e, mail"):
        vectors.neighbors("e–mail")
    kept = random_vectors(w2vlab.load_corpus(saved(ENGLISH), tokenizer=str.split))
    assert [*map(kept.lookup, ["Don’t", "king's", "e–mail."])] == ["don't", "king’s", "e-mail."]


def test_vectors_of_the_first_release_keep_their_own_words(saved, tmp_path):
    path = saved(("ﬁrst first first\n" + FILLER) * 20)
    words, matrix = ["UNK", "first", "ﬁrst", *FILLER.split()], torch.randn(83, 4)
    torch.save({"format_version": 1, "matrix": matrix, "words": words}, tmp_path / "old.pt")
    vectors = w2vlab.load_vectors(tmp_path / "old.pt", w2vlab.load_corpus(path))
    assert vectors.words == words
    assert (vectors["ﬁrst"] == matrix[2].numpy()).all()
    assert vectors.id_of("ｆｉｒｓｔ") == 1
    assert w2vlab.load_vectors(tmp_path / "old.pt", w2vlab.load_corpus(path, 60)) is None


def test_the_advice_for_the_chosen_corpus_is_the_setting(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_CORPUS", str(saved(CHINESE)))
    with pytest.raises(LabError, match="w2vlab.ini") as stop:
        w2vlab.load_corpus()
    (tmp_path / "w2vlab.ini").write_text("[lab]\n" + str(stop.value).splitlines()[1].strip())
    assert "今" in w2vlab.load_corpus().words


@pytest.mark.parametrize(
    ("place", "named"),
    [
        ("file", "`tokenizer = list` in w2vlab.ini"),
        ("environment", "W2VLAB_TOKENIZER=list"),
        ("call", "the tokenizer that you gave"),
    ],
)
def test_a_tokenizer_that_spoils_a_text_is_named(
    saved, tmp_path, monkeypatch, capsys, place, named
):
    (tmp_path / "w2vlab.ini").write_text("[lab]\ntokenizer = " + "list" * (place == "file"))
    monkeypatch.setenv("W2VLAB_TOKENIZER", "list" * (place == "environment"))
    tokenizer = list if place == "call" else None
    with pytest.raises(LabError, match=named):
        w2vlab.load_corpus(saved(ENGLISH), tokenizer=tokenizer)
    w2vlab.load_corpus(saved(CHINESE), tokenizer=tokenizer)
    assert named not in capsys.readouterr().out
    # With three alphabets there are enough different letters to load.
    letters = "the quick brown fox jumps over a lazy dog, съешь ещё этих булок, ξεσκεπάζω. " * 40
    w2vlab.load_corpus(saved(letters), tokenizer=tokenizer)
    assert named in capsys.readouterr().out
