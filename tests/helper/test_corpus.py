import gzip
import hashlib
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lesson_code, zip_of

from w2vlab import LabError
from w2vlab._support import downloads, text
from w2vlab.corpus import corpus_from_words, load_corpus
from w2vlab.extras import stories

WORDS = ["café", "naïve", "हिन्दी", "привет", *(f"w{i}" for i in range(80))] * 20
TEXT = " ".join(WORDS)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def decoded(corpus):
    return [corpus.words[i] for i in corpus.ids]


@given(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=60))
def test_ids_and_counts_agree_with_lesson_2(words):
    corpus = corpus_from_words("test", words, min_count=3)
    size = 1 + sum(count >= 3 for count in Counter(words).values())
    assert (corpus.words, corpus.counts.tolist()) == LESSON_2["build_vocabulary"](words, size)
    assert corpus.ids.tolist() == LESSON_2["encode"](words, corpus.word_to_id)


LESSON_2 = lesson_code(2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", TEXT.encode()),
        ("a.TXT", TEXT.upper().replace(" ", ",\r\n\r\n").encode("utf-8-sig")),
        ("a.txt", unicodedata.normalize("NFD", TEXT).replace(" ", "\u00a0").encode()),
        ("a.gz", gzip.compress(TEXT.encode())),
        ("a.txt", TEXT.encode("utf-16")),
        ("a.zip", zip_of({"d/a.txt": TEXT, "__MACOSX/d/._a.txt": b"\xff", "cover.png": b"\xff"})),
    ],
    ids=["plain", "windows", "decomposed", "gz", "utf-16", "zip"],
)
def test_every_form_of_a_text_gives_the_same_words(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(text, "PIECE", 37)  # so that words and accents straddle pieces
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / name).write_bytes(content)
    assert decoded(load_corpus(tmp_path / "texts" / name)) == WORDS
    assert decoded(load_corpus(tmp_path / "texts")) == WORDS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"only a few words", "too small"),
        ("a.txt", b"one\ntwo\nthr\xe9e", "a.txt, line 3, is not UTF-8"),
        ("a.txt", "plain".encode("utf-16")[:-1] + b"\xd8", "a.txt"),
        ("a.gz", gzip.compress(TEXT.encode())[:-30], "damaged"),
        ("a.zip", zip_of({"a.txt": TEXT})[:-30], "damaged"),
        ("a.zip", zip_of({"a.pdf": TEXT}), "no .txt"),
        ("a.txt", b"x" * 3_000_000, "no spaces"),
    ],
    ids=range(8),
)
def test_a_bad_text_gets_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LabError, match=cause):
        load_corpus(tmp_path / name)


def test_the_cache_is_used_until_the_text_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "a.txt"
    path.write_text(TEXT, encoding="utf-8")
    load_corpus(path)
    with monkeypatch.context() as patch:
        patch.setattr("w2vlab.corpus._encode", None)
        assert load_corpus(path, 10).counts[0] == len(WORDS) - 9 * 20
    next((tmp_path / "cache").iterdir()).write_bytes(b"PK damaged")
    assert decoded(load_corpus(path)) == WORDS
    path.write_text(TEXT + " more", encoding="utf-8")
    assert decoded(load_corpus(path))[-1] == "more"


def test_one_setting_chooses_the_corpus_and_its_sizes(tmp_path, monkeypatch):
    monkeypatch.delenv("W2VLAB_CORPUS")
    (tmp_path / "my text.txt").write_text(TEXT, encoding="utf-8")
    (tmp_path / "work/w2vlab.ini").write_text('[Lab]\r\nCorpus = "../my text.txt"', "utf-8-sig")
    corpus = load_corpus()
    assert (corpus.name, corpus.recipe.vocabulary_size) == ("my text.txt", 85)


@pytest.fixture
def mirrors(server, monkeypatch):
    folder, address, asked = server
    good = {"text8.zip": zip_of({"text8": TEXT}), "text8.gz": gzip.compress(TEXT.encode())}
    copies = [
        downloads.Copy(name, f"sha256:{hashlib.sha256(data).hexdigest()}", f"{address}/{name}")
        for name, data in good.items()
    ]
    monkeypatch.setattr(downloads, "TEXT8", copies)
    monkeypatch.setenv("W2VLAB_CACHE", str(folder.parent / "cache"))
    return folder, good, asked


def test_a_broken_download_is_dropped_and_the_second_mirror_used(mirrors, tmp_path):
    folder, good, asked = mirrors
    (folder / "text8.zip").write_bytes(good["text8.zip"][:100])
    (folder / "text8.gz").write_bytes(good["text8.gz"])
    assert [load_corpus("text8").name for _ in range(2)] == ["text8", "text8"]
    assert asked == ["/text8.zip", "/text8.gz"]
    assert {path.suffix for path in (tmp_path / "cache").iterdir()} == {".gz", ".npz"}


def test_a_file_placed_by_hand_needs_no_download(mirrors, tmp_path):
    _, good, asked = mirrors
    (tmp_path / "work/text8.zip").write_bytes(good["text8.zip"])
    assert decoded(load_corpus("text8")) == WORDS
    assert not asked


def test_without_text8_one_notice_is_given_and_the_sample_used(mirrors, capsys):
    assert load_corpus("text8").name == "sample"
    assert capsys.readouterr().out.count("To mend this") == 1
    with pytest.raises(LabError, match="Could not get"):
        load_corpus("text8", fallback=False)


def test_stories_are_downloaded_and_split(server, tmp_path, monkeypatch, capsys):
    folder, address, _ = server
    content = b"Tom <b>ran</b>.\n<|endoftext|>\nIt's Sue!\n<|endoftext|>\nThird."
    copy = downloads.Copy("s.txt", f"sha256:{hashlib.sha256(content).hexdigest()}", f"{address}/s")
    monkeypatch.setattr(stories, "TINY_STORIES", [copy])
    monkeypatch.setenv("W2VLAB_CORPUS", "text8")
    monkeypatch.setenv("W2VLAB_CACHE", str(tmp_path / "cache"))
    assert stories.load_stories()[0] == "sample"
    assert "not TinyStories" in " ".join(capsys.readouterr().out.split())
    (folder / "s").write_bytes(content)
    assert stories.load_stories(2) == ("TinyStories", [["tom", "ran"], ["it", "s", "sue"]])
