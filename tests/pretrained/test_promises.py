"""What holds for every model holds for these, however badly they are trained."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zabar
from zabar.pretrained import load_model

PIECES = [
    *("zena", "byt", "SUD", "kôň", "de\N{COMBINING ACUTE ACCENT}n", "İ", "ß", "ǆ", "a" * 47, "привет", "🙂"),
    *("سہ", "چھُ", "ﻻ", "\N{ARABIC TATWEEL}", "\N{ARABIC KASRA}", "كي", "\N{ZERO WIDTH NON-JOINER}"),
    *(" ", " ", "\t", "\n", "\r\n", "\0", ".", "12", "</s>", "[MASK]", "<pad>", "a@b.sk"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=10).map("".join)


@pytest.fixture(scope="module")
def kashmiri_bytes(untrained_restorer):
    return load_model("ks", untrained_restorer / "network")


@pytest.fixture(
    scope="module", params=["masked_lm", "character_tagger", "subword_tagger", "untrained_restorer", "ks"]
)
def model(request):
    if request.param == "ks":
        return request.getfixturevalue("kashmiri_bytes")
    folder = request.getfixturevalue(request.param)
    if request.param == "masked_lm":
        return load_model("sk", masked_lm=folder, vocabulary_only=True)
    return zabar.load(folder)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(TEXTS)
def test_marks_are_only_added(model, text):
    orthography, output = model.orthography, model(text)
    assert orthography.strip(output) == orthography.strip(text)
    for typed, written in zip(orthography.letters(text), orthography.letters(output), strict=True):
        assert set(typed.marks) <= set(written.marks)


def test_what_is_not_prose_is_left_alone(model):
    text = "https://zena.sk/kon zena@kon.sk #zena привет"
    assert model(text) == text


def test_a_line_gets_the_same_result_alone_among_others_and_in_threads(model):
    lines = ["zena chce byt a.", "سہ چھ", "kon", "plny sud a kon", "den ma byt voda."]

    def readings(text):
        return [word.alternatives for word in model.analyze(text).words]

    with ThreadPoolExecutor(3) as pool:
        alone = [word for line in pool.map(readings, lines) for word in line]
    assert alone == readings("\n".join(lines))


def test_a_pickle_holds_no_weights(model):
    pickled = pickle.dumps(model)
    assert len(pickled) < 2000
    assert pickle.loads(pickled)("zena سہ") == model("zena سہ")


def test_a_word_as_typed_is_always_among_the_alternatives(model):
    words = model.analyze("zena kon سہ چھ").words
    assert words
    assert all(word.typed in dict(word.alternatives) for word in words)


def test_transliteration_leaves_other_text_alone(transliterator):
    assert zabar.load(transliterator)("kalam https://kalam.pk 🙂 سر") == "کلم https://kalam.pk 🙂 سر"
