"""Gold and prediction files as people save them, and those that do not line up."""

from pathlib import Path

import pytest

GOLD = ["Náš kôň beží po lúke.", '"Áno," povedal, a odišiel.', "Zajtra bude pršať."]
PREDICTED = ["Naš kôň beží po lúke.", *GOLD[1:]]
QUOTED = '"""Áno,"" povedal, a odišiel."'


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("p.txt", PREDICTED),
        ("p.txt", ["\ufeff" + PREDICTED[0] + "\r", "\r", PREDICTED[1] + "\r", PREDICTED[2] + " \r", ""]),
        ("p.tsv", ["id\ttext", *(f"{n}\t{line}" for n, line in enumerate(PREDICTED))]),
        ("p.txt", ["ID\tText", f"2\t{GOLD[2]}", f"1\t{QUOTED}", f"0\t{PREDICTED[0]}"]),
        ("p.csv", ["Run 3", "", "text;id", f"{PREDICTED[0]};0", f"{QUOTED};1", ";", f"{GOLD[2]};2"]),
    ],
)
def test_every_form_of_a_prediction_file_gives_the_same_scores(write, scores, name, lines):
    gold = write("gold.tsv", "id\ttext", *(f"{n}\t{line}" for n, line in enumerate(GOLD)))
    found = scores("-l", "sk", gold, "--predictions", write(name, *lines))
    assert (found["word_accuracy"], found["sentence_accuracy"]) == (11 / 12, 2 / 3)


def test_the_targets_of_a_prepared_file_are_the_gold(write, scores):
    gold = write("val.tsv", "input\ttarget", '"Ano."\t"Áno."', "Uz ide.\tUž ide.")
    assert scores("-l", "sk", gold, "--predictions", write("p.txt", '"Áno."', "Uz ide."))["wer"] == 1 / 3


@pytest.mark.parametrize(
    "lines",
    [
        ["input\ttarget", '"""Ano."""\t"""Áno."""', "Uz ide.\tUž ide."],
        ['"input"\t"target"', '"""Ano."""\t"""Áno."""', '"Uz ide."\t"Už ide."'],
    ],
)
def test_a_prepared_file_that_a_spreadsheet_saved_again(write, scores, lines):
    predictions = write("p.txt", '"Áno."', "Už ide.")
    assert scores("-l", "sk", write("val.tsv", *lines), "--predictions", predictions)["wer"] == 0


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("g.txt", ["mera dil\tمیرا دل\t", "kal aana\tکل آنا\t"]),
        ("g.tsv", [" target \tid\t input", "میرا دل\t1\tmera dil", "کل آنا\t2\tkal aana"]),
        ("g.csv", ["My test", "", '"Roman";"Urdu"', '"mera dil";"میرا دل"', '"kal aana";"کل آنا"']),
    ],
)
def test_every_form_of_a_table_of_sentences_gives_the_same_scores(write, scores, name, lines):
    found = scores("-l", "ur", write(name, *lines), "--predictions", write("p.txt", "میرا دل", "کال آنا"))
    assert (found["token_exact"], found["wer"]) == (3 / 4, 1 / 4)


@pytest.mark.parametrize(
    ("row", "message"),
    [("kôň\t1.200.000", "in digits alone"), ('"kôň","1,5"', "in digits alone"), ("", "no Slovak words")],
)
def test_word_counts_that_would_be_misread_are_refused(write, refusal, row, message):
    gold, counts = write("gold.txt", *GOLD), write("counts.tsv", row)
    assert message in refusal(
        "evaluate", "-l", "sk", gold, "--predictions", gold, "--report", "r.html", "--word-counts", counts
    )


@pytest.mark.parametrize("cut_short", ["Zajtra", ""])
def test_a_line_cut_short_is_an_error_but_no_misalignment(write, scores, cut_short):
    found = scores(
        "-l", "sk", write("gold.txt", *GOLD), "--predictions", write("p.txt", *GOLD[:2], cut_short)
    )
    assert found["sentence_accuracy"] == 2 / 3


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([GOLD[0], GOLD[2]], "p.txt, line 2 ('Zajtra bude pršať.') does not line up with gold.txt, line 2"),
        ([GOLD[0], GOLD[2], GOLD[1]], "p.txt, line 2 "),
        ([*GOLD[:2], "Toto je iná veta."], "p.txt, line 3 "),
        (["Výsledky", *GOLD], "p.txt, line 1 "),
        (GOLD[:2], "has 2 lines for the 3 of gold.txt, and nothing stands for gold line 3"),
        ([*GOLD, "Navyše."], "line 4 ('Navyše.') has no gold line"),
        ([], "has 0 lines"),
        (["", "", ""], "has only empty texts"),
    ],
)
def test_lines_that_do_not_line_up_are_refused(write, refusal, lines, message):
    gold, predictions = write("gold.txt", *GOLD), write("p.txt", *lines)
    assert message in refusal("evaluate", "-l", "sk", gold, "--predictions", predictions)


@pytest.mark.parametrize(
    ("ids", "message"),
    [("ac", "no row with the id 'b'"), ("abb", "line 4: the id 'b' stands twice"), ("abx", "'x' is not in")],
)
def test_ids_that_do_not_line_up_are_refused(write, refusal, ids, message):
    gold = write("gold.tsv", "id\ttext", *(f"{id}\tÁno." for id in "abc"))
    predictions = write("p.tsv", "id\ttext", *(f"{id}\tÁno." for id in ids))
    assert message in refusal("evaluate", "-l", "sk", gold, "--predictions", predictions)


def test_transliterated_sentences_out_of_order_are_refused(write, refusal):
    gold = write("pairs.tsv", "yeh kitab hai\tیہ کتاب ہے", "mera dil\tمیرا دل", "kal aana\tکل آنا")
    predictions = write("p.txt", "یہ کتاب ہے", "کل آنا", "میرا دل")
    assert "p.txt, line 2 " in refusal("evaluate", "-l", "ur", gold, "--predictions", predictions)


@pytest.mark.parametrize(
    ("language", "name", "lines", "message"),
    [
        ("sk", "gold.txt", [], "holds no Slovak text"),
        ("ks", "gold.txt", GOLD, "holds no Kashmiri text"),
        ("sk", "gold.txt", ["Nas kon bezi."], "has no Slovak marks"),
        ("sk", "gold.csv", ["number,sentence", "1,Áno."], "has no column 'text'"),
        ("sk", "gold.csv", ["id,text", "1,Áno, už ide."], "line 2: more cells than the header"),
        ("ur", "gold.tsv", ["mera dil\tمیرا دل", "kal aana"], "line 2: give both"),
        ("ur", "gold.roman.txt", ["mera dil"], "give the .native. file"),
        ("ur", "gold.native.txt", ["میرا دل"], "cannot read gold.roman.txt"),
    ],
)
def test_a_file_that_is_no_gold_is_refused(write, refusal, language, name, lines, message):
    assert message in refusal("evaluate", "-l", language, write(name, *lines), "--predictions", name)


def test_undecodable_predictions_are_refused_with_their_line(write, refusal):
    gold = write("gold.txt", *GOLD)
    Path("p.txt").write_bytes("\n".join(GOLD).encode("cp1250"))
    assert "p.txt, line 1" in refusal("evaluate", "-l", "sk", gold, "--predictions", "p.txt")
