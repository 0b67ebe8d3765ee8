"""A sample by several writers: each line is marked in the manner that the rest of it shows."""

import pickle
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zabar

FATHA, KASRA, ARABIC_KAF = "\u064e", "\u0650", "\u0643"


def made_up_words(chance, mark, count):
    letters = "بتدرسلمن"
    return [chance.choice(letters) + mark + "".join(chance.choices(letters, k=2)) for _ in range(count)]


def line(chance, on_arabic_keyboard):
    """One writer has another keyboard, which shows in the first word alone, and marks with kasra."""
    first = ARABIC_KAF + "تاب" if on_arabic_keyboard else "کتاب"
    return " ".join([first, *made_up_words(chance, KASRA if on_arabic_keyboard else FATHA, 7)])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    chance, sample = random.Random(0), tmp_path_factory.mktemp("writers") / "sample.txt"
    sample.write_text("\n".join(line(chance, number % 2) for number in range(400)), encoding="utf-8")
    return pickle.loads(pickle.dumps(zabar.load(zabar.adapt("ks", sample, sample.with_name("model")).folder)))


@pytest.mark.parametrize("on_arabic_keyboard", [False, True])
def test_each_writers_lines_get_that_writers_marks(model, on_arabic_keyboard):
    chance = random.Random(1)
    text = "\n".join(line(chance, on_arabic_keyboard) for _ in range(20))
    pairs = zip(model(zabar.strip(text, "ks")).split(), text.split(), strict=True)
    assert sum(written == wanted for written, wanted in pairs) > 0.9 * len(text.split())


PIECES = [
    "کتاب",
    "كتاب",
    "بدل",
    "سُہ",
    "کٲشُر",
    "کـتاب",
    "ـ",
    "ﻻ",
    "ﷺ",
    "\u066e\u06ea",
    "a@example.org",
    "ب" * 60,
]
GAPS = [" ", " ", "", "، ", "\n", "\r\n", "\u0650"]
lines = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join), max_size=8).map(
    "".join
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(texts=st.lists(lines, min_size=1, max_size=4))
def test_it_only_adds_marks_and_reads_each_line_by_itself(model, texts):
    together = model.analyze("\n".join(texts))
    assert zabar.strip(together.text, "ks") == zabar.strip("\n".join(texts), "ks")
    alone = [word.alternatives for text in texts for word in model.analyze(text).words]
    assert [word.alternatives for word in together.words] == alone
