"""The promises that hold for every text, checked on the shipped models."""

import doctest
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import zabar

WORDS = {
    "sk": "dakujem Ďakujem VCERA kon kôň ko\u0302n\u030c byt a hlavne Stastny Kosiciach zltokridlovec İ ß",
    "cs": "dekuji Děkuji uz ZITRA kun byt a se reka Dvorak prilis zlutoucky",
    "ks": "سہ سُہ چھ چھس کٲشُر کاشر كتاب آب \u0627\u0653ب تہ منز \u066e\u06ea ۆ کـتاب ﻻ محمد\u0610",
    "ur": "main kya nhi bohtttt AAP kahan ja rahe hain isne ma'loom engineering zimme dar ہے",
    "hi": "main kya nahi bahut AAP kahan ja rahe hain computer है",
}
RESTORED, TRANSLITERATED = ["sk", "cs", "ks"], ["ur", "hi"]
NOT_PROSE = [
    "https://example.org/ziadost?cas=1",
    "ziak@example.org",
    "@ziak",
    "#dakujem",
    "/usr/ziak/cas.txt",
    "C:\\ziak\\cas",
    "`cas = ziak`",
    '<a title="cas">',
    "привет",
    "👩\u200d💻",
]
GAPS = [" ", " ", " ", "", "  ", ", ", ". ", "\n", "\r\n", "\t", "\u2028", "-", " 12 ", "\u200c", "\u0301"]

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
model = cache(zabar.load)


def texts(language):
    pieces = st.sampled_from(WORDS[language].split() * 3 + NOT_PROSE) | st.text(max_size=4)
    return st.lists(st.tuples(pieces, st.sampled_from(GAPS)).map("".join), max_size=16).map("".join)


@pytest.mark.parametrize("language", RESTORED)
@seeded
@given(data=st.data(), none_bias=st.sampled_from([0, -3, 3]))
def test_restoration_only_adds_marks(language, data, none_bias):
    text = data.draw(texts(language))
    restored = model(language).with_options(none_bias=none_bias)(text)
    assert zabar.strip(restored, language) == zabar.strip(text, language)


@pytest.mark.parametrize("language", RESTORED)
@seeded
@given(data=st.data())
def test_every_alternative_keeps_the_typed_marks(language, data):
    letters = model(language).orthography.letters
    for word in model(language).analyze(data.draw(texts(language))).words:
        for alternative in word.alternatives:
            pairs = zip(letters(word.typed), letters(alternative.text), strict=True)
            assert all(set(typed.marks) <= set(written.marks) for typed, written in pairs)


@pytest.mark.parametrize("language", WORDS)
@pytest.mark.parametrize("span", NOT_PROSE)
def test_what_is_not_prose_is_left_alone(language, span):
    word = WORDS[language].split()[0]
    assert f" {span} " in model(language)(f"{word} {span} {word}")


@pytest.mark.parametrize("language", WORDS)
@seeded
@given(data=st.data())
def test_a_line_reads_the_same_alone_in_a_text_and_in_a_stream(language, data):
    lines, convert = data.draw(st.lists(texts(language), min_size=1, max_size=4)), model(language)
    alone = [convert.analyze(line) for line in lines]
    together = convert.analyze("\n".join(lines))
    assert list(convert.stream(lines)) == [convert(line) for line in lines] == [one.text for one in alone]
    assert together.text == "\n".join(one.text for one in alone)
    assert [word.alternatives for word in together.words] == [
        word.alternatives for one in alone for word in one.words
    ]


@pytest.mark.parametrize("language", WORDS)
def test_a_word_reads_the_same_whatever_was_read_before_and_in_any_thread(language):
    words = WORDS[language].split()
    words += [first + second for first in words[:8] for second in words[:8]]
    in_one_call = zabar.load(language).analyze("\n".join(words)).words
    with ThreadPoolExecutor(8) as pool:
        one_by_one = [word for one in pool.map(zabar.load(language).analyze, words) for word in one.words]
    assert [word.alternatives for word in one_by_one] == [word.alternatives for word in in_one_call]


@pytest.mark.parametrize("language", WORDS)
@seeded
@given(data=st.data())
def test_offsets_and_confidences_describe_the_result(language, data):
    text = data.draw(texts(language))
    analysis = model(language).analyze(text)
    for word in analysis.words:
        assert text[word.start : word.end] == word.typed
        assert analysis.text[word.output_start : word.output_end] == word.text == word.alternatives[0].text
        assert 0 <= word.confidence <= sum(option.confidence for option in word.alternatives) <= 1.001


@pytest.mark.parametrize("language", TRANSLITERATED)
@seeded
@given(word=st.text("abcdefghijklmnopqrstuvwxyzAE'é", min_size=1, max_size=14))
def test_no_word_comes_out_empty_or_in_mixed_scripts(language, word):
    for part in model(language).analyze(word).words:
        assert part.text.strip()
        assert not regex.search(r"\p{Latin}", part.text)


@pytest.mark.parametrize("language", WORDS)
def test_a_run_longer_than_any_word_passes_through(language):
    run = WORDS[language].split()[0] * 5000
    assert model(language)(run) == run


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("isne kaha", "اس نے کہا"),
        ("main ye kaam karunga", "میں یہ کام کروں گا"),
        ("pakistan ke zimme dar log", "پاکستان کے ذمہ دار لوگ"),
        ("kaju", "کاجو"),
        ("aag ya pani", "آگ یا پانی"),
    ],
)
def test_urdu_words_are_divided_as_writers_divide_them(typed, written):
    assert model("ur")(typed) == written


def test_a_pickled_model_keeps_its_options():
    copy = pickle.loads(pickle.dumps(model("sk").with_options(only="caron")))
    assert copy("uz mozem") == "už možem"


def test_text_that_is_right_stays_and_half_marked_text_is_completed():
    right = "Včera sme boli v meste a kúpili sme si nový byt, ktorý má veľké okná."
    assert model("sk")(right) == right
    assert model("sk")("Včera sme boli v meste a kupili sme si nový byt, ktory má velke okná.") == right


def test_only_the_marks_asked_for_are_added():
    short_vowels = "fatha,damma,kasra"
    typed = "سہ چھ کاشر زبان منز کتاب پران"
    restored = zabar.restore(typed, "ks", only=short_vowels)
    assert restored != typed == zabar.strip(restored, "ks", only=short_vowels)


def test_the_none_bias_moves_the_number_of_marks():
    typed = "سہ چھ کاشر زبان منز کتاب پران"
    lengths = [len(zabar.restore(typed, "ks", none_bias=bias)) for bias in (-5, 0, 50)]
    assert lengths[0] > lengths[1] > lengths[2] == len(typed)


def test_words_below_the_least_confidence_stay_as_typed():
    typed = "Dakujem, hlavne vysetrovacka Zubricka"
    words = model("sk").analyze(typed).words
    floor = words[0].confidence
    careful = model("sk").with_options(min_confidence=floor).analyze(typed).words
    assert [word.text for word in careful] == [w.text if w.confidence >= floor else w.typed for w in words]
    assert careful[0].text == "Ďakujem"
    assert [word.text for word in careful] != [word.text for word in words]


def test_converting_opens_no_socket_and_needs_no_torch():
    program = """
import os, sys
events = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and events.append(event))
import zabar
zabar.restore("uz", "sk"), zabar.transliterate("hai", "ur")
print(events, "torch" in sys.modules, os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["[]", "False", "1"]


@pytest.mark.parametrize("module", [zabar.api, zabar.loading])
def test_the_examples_in_docstrings_run(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed
