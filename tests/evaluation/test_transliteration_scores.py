"""Dakshina's protocols, on cases worked out by hand in the test."""

import pytest

from zabar.evaluation import Gold, score_model, word_outcomes

LEXICON = ["بہار\tbahar\t2", "باہر\tbahar\t1", "کتاب\tkitab\t3", "دل\tdil\t1"]


def test_any_attested_spelling_is_exact_and_edits_go_to_the_closest(write, evaluated, scores):
    arguments = (
        "-l",
        "ur",
        write("lexicon.tsv", *LEXICON),
        "--predictions",
        write("p.txt", "باہر", "کتب", "ڈیل"),
    )
    assert evaluated(*arguments)["counts"] == {"inputs": 3}
    # 0 edits of 4 letters, 1 of 4, and 2 of 2.
    assert scores(*arguments) == pytest.approx(
        {"exact": 1 / 3, "cer": 3 / 10, "mean_word_cer": (1 / 4 + 1) / 3}
        | {"exact_as_coded": 1 / 3, "cer_as_coded": 3 / 10}
    )


def test_a_look_alike_in_the_gold_is_wrong_only_as_coded(write, scores):
    gold = write("lexicon.tsv", "\N{ARABIC LETTER KAF}تاب\tkitab\t1")
    found = scores("-l", "ur", gold, "--predictions", write("p.txt", "\N{ARABIC LETTER KEHEH}تاب"))
    assert (found["exact"], found["exact_as_coded"], found["cer_as_coded"]) == (1, 0, 1 / 4)


def test_predictions_for_a_lexicon_may_be_keyed_by_the_roman_word(write, scores):
    predictions = write("p.tsv", "id\ttext", "dil\tدل", "bahar\tبہار", "kitab\tکتب")
    assert scores("-l", "ur", write("lexicon.tsv", *LEXICON), "--predictions", predictions)["exact"] == 2 / 3


def test_tokens_are_roman_letters_alone_in_sentences_of_equal_length(write, table_model):
    write("s.roman.txt", "yeh 2 kitab hai.", "isne kaha")
    gold = write("s.native.txt", "یہ 2 کتاب ہے۔", "اس نے کہا")
    forms = {"yeh": "یہ", "kitab": "کتب", "hai": "ہی", "isne": "اس نے", "kaha": "کہا"}
    scores = score_model(table_model("ur", {roman: {form: 1} for roman, form in forms.items()}), gold)
    assert (scores["token_exact"], scores["token_cer"]) == (1 / 2, 1 / 6)  # yeh and kitab
    assert scores["wer"] == 2 / 7  # kitab and hai, of all the words


def test_a_token_that_becomes_two_words_shifts_no_other(table_model):
    model = table_model("ur", {"isne": {"اس نے": 1}, "kaha": {"کہا": 1}})
    outcomes = word_outcomes(model, Gold.from_sentences([("isne kaha", "اسنے کہا")]))
    assert [outcome.right for outcome in outcomes] == [False, True]


def test_tokens_of_a_prediction_file_are_found_by_alignment(write, scores):
    gold = write("pairs.tsv", "input\ttarget", "isne kaha tha\tاسنے کہا تھا")
    found = scores("-l", "ur", gold, "--predictions", write("p.txt", "اس نے کہا تھا"))
    assert (found["token_exact"], found["wer"]) == (2 / 3, 2 / 3)


def test_wer_ignores_punctuation_and_vowel_marks_but_tokens_do_not(write, scores):
    gold = write("pairs.tsv", "us ka dil\tا\N{ARABIC DAMMA}س کا دل۔")
    found = scores("-l", "ur", gold, "--predictions", write("p.txt", "اس کا دل"))
    assert (found["wer"], found["token_exact"]) == (0, 1 / 3)


def test_hindi_vowel_signs_are_letters(write, scores):
    gold = write("pairs.tsv", "mera dil\tमेरा दिल।")
    assert scores("-l", "hi", gold, "--predictions", write("p.txt", "मेरा दल"))["wer"] == 1 / 2


def test_chat_typing_drops_half_of_the_inner_vowels_the_same_way_each_time(table_model):
    model, gold = table_model("ur", {}), Gold.from_sentences([("apna nahi", "اپنا نہیں")] * 400)
    first, again = ([o.word.typed for o in word_outcomes(model, gold, typing="chat")] for _ in range(2))
    assert first == again
    assert set(first) == {"apna", "nahi", "nhi"}
    assert 170 < first.count("nhi") < 230
