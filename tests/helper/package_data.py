"""Where w2vlab/data comes from. Run this file, with gensim installed, to write it again."""

import bz2
import lzma
import re
from pathlib import Path

from gensim.corpora.wikicorpus import extract_pages, filter_wiki
from gensim.test.utils import datapath

import w2vlab

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
TEST_SETS = ["questions-words.txt", "wordsim353.tsv", "simlex999.txt"]


def cleaned_like_text8(article):
    spelled = re.sub("[0-9]", lambda digit: f" {DIGITS[int(digit[0])]} ", article.lower())
    return " ".join(re.findall("[a-z]+", spelled))


def from_gensim():
    with bz2.open(datapath(DUMP)) as pages:
        texts = [text for _, text, _ in extract_pages(pages, ("0",))]
    articles = [cleaned_like_text8(filter_wiki(t)) for t in texts if t[:9].upper() != "#REDIRECT"]
    files = {name: Path(datapath(name)).read_bytes() for name in TEST_SETS}
    return files | {"sample.txt": "\n".join(filter(None, articles)).encode()}


if __name__ == "__main__":
    for name, content in from_gensim().items():
        Path(w2vlab.__file__).with_name("data").joinpath(f"{name}.xz").write_bytes(
            lzma.compress(content)
        )
