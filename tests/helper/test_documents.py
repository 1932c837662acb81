"""Text as people download it: records, folders of articles, Markdown."""

import bz2
import csv
import gzip
import io
import json
from itertools import islice

import pytest
import torch
from support import zip_of

import w2vlab
from autograder.cli import main
from w2vlab import LabError
from w2vlab._support import text
from w2vlab.extras import export_folder, fast_alike, fast_blocks, load_my_text

# Each word says which document it is from.
DOCUMENTS = [
    [f"café{chr(97 + n % 26)}{chr(97 + n // 26)}z{c}" for c in "abcdefghij"] * 2 for n in range(60)
]
TEXTS = [f'{" ".join(words[:5])}, "{words[5]}"; {" ".join(words[6:])}.' for words in DOCUMENTS]
RECORDS = [
    {"id": n, "url": f"https://example.org/a/{n}", "Body": one} for n, one in enumerate(TEXTS)
]


def table(rows, **dialect):
    csv.writer(content := io.StringIO(), **dialect).writerows(rows)
    return content.getvalue()


ROWS = [list(RECORDS[0]), *(list(one.values()) for one in RECORDS)]
LINES = "".join(json.dumps(one) + "\n" for one in RECORDS)
WIKI = "".join(f'<doc id="{n}" url="u" title="T">\n{one}\n</doc>\n' for n, one in enumerate(TEXTS))
MARKDOWN = "---\ntitle: x\n---\n# _{}_ [](https://example.org/a) <br>\n```python\nimport os\n```\n"
FORMS = {
    "list": {"a.json": json.dumps(RECORDS, indent=2)},
    "one line": {"a.JSON": json.dumps(RECORDS)},
    "strings": {"a.json": json.dumps(TEXTS)},
    "wrapped": {"a.json": json.dumps({"version": 1, "data": [{"a": {"b": one}} for one in TEXTS]})},
    "by id": {"a.json": json.dumps(dict(enumerate(RECORDS)))},
    "lines, packed": {"a.jsonl.gz": gzip.compress(LINES.encode())},
    "lines named json": {"a.json": LINES.replace("\n", "\r\n\r\n")},
    "lines with no ending": {"AA/wiki_00": LINES},
    "csv": {"a.csv": table(ROWS)},
    "notes above": {"a.csv": "# Exported on 3 May\n# Source: our shop\n\n" + table(ROWS)},
    "excel": {
        "a.csv": table([["My reviews", "", ""], [], *ROWS], delimiter=";").encode("utf-8-sig")
    },
    "no header": {"a.csv": table(ROWS[1:])},
    "one column": {"a.csv": table([row[2:] for row in ROWS])},
    "tsv with stray quotes": {"a.tsv": "".join(f'{n}\t"{one}\n' for n, one in enumerate(TEXTS))},
    "tsv in UTF-16": {"a.tsv": table(ROWS, delimiter="\t").encode("utf-16")},
    "a spreadsheet's text": {"a.txt": table(ROWS, delimiter="\t").encode("utf-16")},
    "columns": {"a.json": json.dumps({"id": list(range(60)), "review": TEXTS})},
    "columns by row": {"a.json": json.dumps({"review": dict(enumerate(TEXTS))})},
    "with HTML": {"a.json": json.dumps([f"<p>{one}<br />&amp;</p>" for one in TEXTS])},
    "csv in a zip": {"a.zip": zip_of({"d/a.csv": table(ROWS)})},
    "articles": {"AA/wiki_00.bz2": bz2.compress(WIKI.encode())},
    "markdown": {f"{n:02}.md": MARKDOWN.format(one) for n, one in enumerate(TEXTS)},
}


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("W2VLAB_CACHE", str(tmp_path / "cache"))

    def saved(files, folder="texts"):
        for name, content in files.items():
            (path := tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / folder

    return saved


def crossing(corpus, firsts, seconds):
    return sum(
        corpus.words[a][:6] != corpus.words[b][:6] for a, b in zip(firsts, seconds, strict=True)
    )


@pytest.mark.parametrize("piece", [2_000, 1 << 20])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_words_and_no_pair_across_documents(
    saved, monkeypatch, form, piece
):
    monkeypatch.setattr(text, "PIECE", piece)
    folder = saved(FORMS[form])
    for _ in ("read", "cached"):
        corpus = w2vlab.load_corpus(folder)
        assert [corpus.words[i] for i in corpus.ids] == sum(DOCUMENTS, [])
        pairs = list(w2vlab.pair_batches(corpus.ids, 1, 10_000, epochs=1, shuffle=True))
        assert (len(pairs[0][0]), crossing(corpus, *pairs[0])) == (60 * 19 * 2, 0)


def test_lines_are_documents_on_request_in_the_fast_recipe_too(saved):
    folder = saved({"a.txt": "\n".join(TEXTS)})
    for lines, tokenizer in [(False, None), (True, None), (True, text.split_words)]:
        corpus = w2vlab.load_corpus(folder, lines=lines, tokenizer=tokenizer)
        assert (crossing(corpus, *fast_alike.adjacent_pmi(corpus).nonzero()) == 0) == lines
    keep = fast_blocks.keep_chances(corpus.counts, 1e-3)
    for words, documents in islice(fast_blocks.blocks_with_documents(corpus.ids, keep, 0), 2):
        block, i, j = (
            fast_blocks.within_documents(fast_blocks.band_weights(5), documents).nonzero().T
        )
        words = words.view(-1, fast_blocks.BLOCK)
        assert (len(block) > 5_000, crossing(corpus, words[block, i], words[block, j])) == (True, 0)
    vectors, _ = w2vlab.extras.train_fast(corpus, progress=False)
    assert vectors.neighbors(DOCUMENTS[7][0], 1)[0][0] in DOCUMENTS[7]


def test_it_asks_for_the_field_and_the_command_takes_it(saved, capsys):
    folder = saved(
        {"a.csv": table([["question", "answer"], *(["why is that so " * 9, t] for t in TEXTS)])}
    )
    command = ["train", "--recipe", "fast", "--corpus", str(folder), "--out", "out"]
    assert main(command) == 1
    assert "Its fields are: question, answer." in capsys.readouterr().err
    assert main([*command, "--field", "Answer", "--lines", "--tokenizer", "str.split"]) == 0
    assert "Read 1 file with 1,200 words, from the field answer." in capsys.readouterr().out


def test_a_stray_quote_in_the_last_row_of_a_tsv_is_text(saved):
    folder = saved({"a.tsv": table(ROWS[:-1], delimiter="\t") + f'1\tx\t"{TEXTS[-1]}" !'})
    assert len(w2vlab.load_corpus(folder).ids) == 1_200


def test_a_field_is_a_name_or_a_number_and_one_that_is_not_used_is_said(saved, capsys):
    folder = saved({"a.csv": table(ROWS[1:]), "b.md": " ".join(TEXTS) + " one < two > three"})
    assert len(w2vlab.load_corpus(folder / "a.csv", field=3).ids) == 1_200
    assert len(w2vlab.load_corpus(folder / "b.md", field="body").ids) == 1_203
    assert "The field body was not used" in capsys.readouterr().out
    with pytest.raises(LabError, match="one field's name"):
        w2vlab.load_corpus(folder, field=["a", "b"])


def test_what_is_left_out_is_named_each_time(saved, capsys):
    folder = saved(
        {
            "a.jsonl": LINES + '{"note": "not here"}\n' * 2,
            "b.png": b"\x89PNG",
            "c": b"\x7fELF\0\0",
            "d.zip": zip_of({"e.html": ""}),
        }
    )
    for _ in ("read", "cached"):
        w2vlab.load_corpus(folder)
        printed = capsys.readouterr().out
        assert all(
            part in printed
            for part in ("no field Body: 2.", "b.png is", "c is not text", "e.html in")
        )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES + '{"Body": oops}\n' + LINES, "a.jsonl, line 61, is not valid JSON"),
        ("a.json", json.dumps(RECORDS, indent=0)[:-2], "a.json, line 301, is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps({"train": RECORDS, "test": RECORDS}), "several lists"),
        ("a.csv", table(ROWS) + "1,2,one, two\n", "a.csv, line 62, cannot be read"),
        ("a.csv", table([["x", "y"], *[[1, 2]] * 9]), "no field with text"),
    ],
    ids=range(6),
)
def test_an_error_names_its_place(saved, name, content, message):
    with pytest.raises(LabError, match=message):
        w2vlab.load_corpus(saved({name: content}) / name)


@pytest.mark.parametrize("name", ["Sample", "sample"])
def test_ones_own_folder_is_not_the_courses_text_and_exports_keep_apart(saved, name):
    saved({"a.txt": " ".join(TEXTS)}, name)
    corpus = load_my_text(name)
    assert (corpus.name, len(corpus.ids)) == (f"my {name}", 1_200)
    vectors = w2vlab.WordVectors(torch.ones(len(corpus.words), 2), corpus)
    w2vlab.extras.save_projector(vectors, first := export_folder(vectors))
    assert export_folder(vectors) == first
    vectors.words = vectors.words[::-1]
    assert export_folder(vectors) != first
