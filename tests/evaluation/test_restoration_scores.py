"""Each score of marked text, on a case worked out by hand in the test."""

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from zabar.evaluation import Gold, score_model, score_texts, word_outcomes
from zabar.text.orthography import load_orthography

FATHA, DAMMA, KASRA = "\N{ARABIC FATHA}", "\N{ARABIC DAMMA}", "\N{ARABIC KASRA}"
HAMZA = "\N{ARABIC HAMZA ABOVE}"
ALEF, WAVY_ALEF = "\N{ARABIC LETTER ALEF}", "\N{ARABIC LETTER ALEF WITH WAVY HAMZA ABOVE}"
BEH, REH, SHEEN = "\N{ARABIC LETTER BEH}", "\N{ARABIC LETTER REH}", "\N{ARABIC LETTER SHEEN}"
KAF, ARABIC_KAF = "\N{ARABIC LETTER KEHEH}", "\N{ARABIC LETTER KAF}"
CHEH, HEH = "\N{ARABIC LETTER TCHEH}", "\N{ARABIC LETTER HEH DOACHASHMEE}"


def score(language, gold, predicted, only=None):
    lines = Gold.from_lines(gold.split("\n"))
    return score_texts(predicted.split("\n"), lines, load_orthography(language), only=only)


def test_the_olympiads_example():
    scores = score("sk", "Náš kôň beží.", "Naš kôň beží.")
    assert scores["letter_accuracy"] == 7 / 8  # N á š ô ň e ž í; k and b carry no mark
    assert scores["word_accuracy"] == 2 / 3
    assert scores["derm"] == 1 / 6  # á š ô ň ž í
    assert scores["dera"] == 1 / 11  # ten letters and the full stop
    assert scores["wer"] == 1 / 3
    assert scores["sentence_accuracy"] == 0
    assert scores["marks_per_100"] == pytest.approx(100 * 5 / 13)
    assert scores["gold_marks_per_100"] == pytest.approx(100 * 6 / 13)


def test_a_wrong_mark_is_a_false_positive_and_a_false_negative():
    # ô as ó is both, the missing ň is a false negative, á and ľ are false positives, č is right.
    scores = score("sk", "kôň čaka les", "kón čáka ľes")
    assert (scores["precision"], scores["recall"], scores["f1"]) == (1 / 4, 1 / 3, 2 / 7)
    assert (scores["precision:caron"], scores["recall:caron"], scores["f1:caron"]) == (1 / 2, 1 / 2, 1 / 2)
    assert (scores["precision:acute"], scores["recall:circumflex"]) == (0, 0)
    assert not {"recall:acute", "precision:circumflex", "f1:diaeresis"} & scores.keys()


def test_counts_are_summed_over_lines_before_they_are_divided():
    scores = score("sk", "áno\nmáme dnes pekný deň", "ano\nmáme dnes pekný deň")
    assert (scores["word_accuracy"], scores["sentence_accuracy"]) == (4 / 5, 1 / 2)


def test_punctuation_and_numbers_are_no_words():
    scores = score("sk", "Už 2024 – (áno) !", "Uz 2024 – (áno) !")
    assert (scores["word_accuracy"], scores["wer"]) == (1 / 2, 1 / 5)


@pytest.mark.parametrize(
    ("predicted", "derm", "dera", "wer", "words"),
    [
        ("žtý kôň", 0, 1 / 7, 1 / 2, 1 / 2),  # a letter lost shifts nothing after it
        ("žlttý kôň", 0, 1 / 7, 1 / 2, 1 / 2),
        ("šltý kôň", 1 / 4, 1 / 7, 1 / 2, 1 / 2),
        ("žltý", 2 / 4, 3 / 7, 1 / 2, 1 / 2),
        ("žltý a kôň", 0, 1 / 7, 1 / 2, 1),
    ],
)
def test_skeletons_that_differ_are_aligned_first(predicted, derm, dera, wer, words):
    scores = score("sk", "žltý kôň", predicted)
    assert [scores[name] for name in ("derm", "dera", "wer", "word_accuracy")] == [derm, dera, wer, words]


def test_the_right_mark_on_the_wrong_letter_earns_nothing():
    assert score("sk", "žena", "šena")["f1"] == 0


def test_a_folded_letter_counts_as_marked():
    scores = score("ks", KAF + WAVY_ALEF + SHEEN + DAMMA + REH, KAF + ALEF + SHEEN + DAMMA + REH)
    assert (scores["derm"], scores["dera"]) == (1 / 2, 1 / 4)
    assert "letter_accuracy" not in scores


@pytest.mark.parametrize(
    ("language", "gold", "predicted"),
    [
        ("sk", "kôň  beží ", "ko\u0302n\u030c beží"),
        ("ks", ARABIC_KAF + DAMMA + DAMMA + "\N{ARABIC TATWEEL}" + REH, KAF + DAMMA + REH),
    ],
)
def test_other_code_points_for_the_same_spelling_are_right(language, gold, predicted):
    scores = score(language, gold, predicted)
    assert (scores["sentence_accuracy"], scores["word_accuracy"], scores["dera"]) == (1, 1, 0)


def test_lenient_scores_forgive_style_and_nothing_else():
    gold = [CHEH + HEH + DAMMA, BEH + FATHA + REH, KAF + KASRA + REH]
    predicted = [CHEH + DAMMA + HEH, BEH + REH, KAF + REH]
    scores = score("ks", " ".join(gold), " ".join(predicted))
    assert (scores["word_accuracy"], scores["lenient_word_accuracy"]) == (0, 2 / 3)
    assert (scores["derm"], scores["lenient_derm"]) == (1, 1 / 2)
    assert (scores["f1"], scores["lenient_f1"]) == (0, 2 / 3)


def test_with_only_the_other_marks_are_given_and_earn_no_credit(table_model):
    typed = BEH + HAMZA + REH + SHEEN
    model = table_model("ks", {typed: {BEH + HAMZA + REH + KASRA + SHEEN: 1}})
    gold = Gold.from_lines([BEH + HAMZA + REH + KASRA + SHEEN + DAMMA])
    scores = score_model(model, gold, only="fatha,damma,kasra")
    assert (scores["precision"], scores["recall"], scores["derm"]) == (1, 1 / 2, 1 / 2)


@pytest.mark.parametrize(
    ("typing", "typed"),
    [
        ("bare", ["uz", "mame", "pekny", "den"]),
        ("as-is", ["už", "máme", "pekný", "deň"]),
        ("half-marked", ["už", "mame", "pekný", "den"]),
    ],
)
def test_how_the_input_is_made(table_model, typing, typed):
    outcomes = word_outcomes(table_model("sk", {}), Gold.from_lines(["už máme pekný deň"]), typing=typing)
    assert [outcome.word.typed for outcome in outcomes] == typed


def test_words_changed_in_text_that_was_right(table_model):
    model = table_model("sk", {"sud": {"súd": 1}})
    scores = score_model(model, Gold.from_lines(["máme veľký sud vína"]), typing="as-is")
    assert scores["words_changed"] == 1 / 4


def test_outcomes_carry_the_analysis_with_offsets_into_their_own_line(table_model):
    model = table_model("sk", {"sud": {"súd": 3, "sud": 1}})
    *_, outcome = word_outcomes(model, Gold.from_lines(["prvý riadok", "ten sud"]))
    assert outcome[:3] == ("sud", "súd", False)
    assert (outcome.word.start, outcome.word.output_end, outcome.word.confidence) == (4, 7, 0.75)


def test_calibration_error_and_the_errors_among_the_least_sure(table_model):
    model = table_model("sk", {"sud": {"súd": 55, "sud": 45}, "pas": {"pás": 85, "pas": 15}})
    gold = Gold.from_lines(["sud"] + ["pás"] * 3 + ["pas"] + ["les"] * 35)
    scores = score_model(model, gold)
    # One word at 0.55 is wrong; three of four at 0.85 are right; 35 sure ones are right.
    assert scores["ece"] == pytest.approx((0.55 + abs(4 * 0.85 - 3)) / 40)
    # The least sure two words: `sud`, and a quarter of each of four that tie, one of them wrong.
    assert scores["errors_in_least_sure"] == pytest.approx((1 + 1 / 4) / 2)


def test_bleu_and_chrf_are_sacrebleus_after_normalization(write, scores):
    gold = ["Dnes je pekný deň, tak pôjdeme von.", "Náš kôň beží po lúke."]
    predicted = ["Dnes je pekny deň, tak pôjdeme von.", "Náš kôň beží po luke."]
    decomposed = [line.replace("ô", "o\u0302") for line in predicted]
    found = scores(
        "-l", "sk", write("gold.txt", *gold), "--predictions", write("p.txt", *decomposed), "--bleu"
    )
    # Of 9 + 6 tokens, the third and the last but one are wrong.
    bleu = 100 * (13 / 15 * 9 / 13 * 6 / 11 * 4 / 9) ** (1 / 4)
    chrf = sacrebleu.corpus_chrf(predicted, [gold], word_order=2).score
    assert [found["bleu"], found["chrf"], found["bleu_chrf"]] == pytest.approx(
        [bleu, chrf, (bleu * chrf) ** 0.5]
    )


@pytest.mark.parametrize("language", ["sk", "ks"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text("aáôňk .1\u0301\u0640\u0610" + FATHA + DAMMA + WAVY_ALEF + CHEH + HEH + ARABIC_KAF, min_size=1)
)
def test_any_text_scores_perfectly_against_itself(language, text):
    scores = score(language, f"á{BEH}{text}", f"á{BEH}{text}")
    assert (scores["sentence_accuracy"], scores["word_accuracy"], scores["dera"], scores["wer"]) == (
        1,
        1,
        0,
        0,
    )
