"""`zabar review`: blind sheets out, ratings back."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pytest

LINES = [f"Kôň číslo {number} beží." for number in range(30)]


def rows(name):
    return list(openpyxl.load_workbook(name).active.iter_rows(min_row=3, max_col=3, values_only=True))


def fill(source, target, rate):
    book = openpyxl.load_workbook(source)
    for row in book.active.iter_rows(min_row=3):
        row[3].value = rate(row[2].value)
    book.save(target)
    return target


def sheet(write, name, *ratings):
    return write(
        name, "Item;Rating", *(f"{code};{rating}" for code, rating in zip("ABCD", ratings, strict=False))
    )


@pytest.fixture
def summary(run):
    return lambda *arguments: json.loads(run("review", "score", "--json", *arguments))


def test_the_sample_is_seeded(write, run):
    text = write("text.txt", *LINES)
    for name, seed in ("a.xlsx", "1"), ("b.xlsx", "1"), ("c.xlsx", "2"):
        run("review", "draw", "-l", "sk", text, "-n", "5", "--seed", seed, "-o", name)
    assert rows("a.xlsx") == rows("b.xlsx") != rows("c.xlsx")
    assert [(typed[:3], output[:3]) for _, typed, output in rows("a.xlsx")] == [("Kon", "Kôň")] * 5


def test_two_systems_are_rated_blind_and_told_apart_by_the_key(write, run, summary):
    good = write("good.txt", *LINES)
    poor = write("poor.txt", *LINES[:10], *(line.replace("ô", "o") for line in LINES[10:]))
    run("review", "draw", "-l", "sk", good, "--predictions", good, "--predictions", poor, "-o", "sheet.xlsx")
    wrong = ["ô" not in output for *_, output in rows("sheet.xlsx")]
    assert len(wrong) == 10 + 2 * 20  # a shared output is rated once
    assert wrong != sorted(wrong)
    with zipfile.ZipFile("sheet.xlsx") as archive:
        assert not any(b"poor" in archive.read(name) for name in archive.namelist())

    first = fill("sheet.xlsx", "first.xlsx", lambda output: 100 if "ô" in output else 50)
    second = fill("sheet.xlsx", "second.xlsx", lambda output: 80 if "ô" in output else 10)
    found = summary(first, second, "--key", "sheet.key.json")
    assert found["means"]["good.txt"] == {"value": 90, "low": 90, "high": 90}
    assert found["means"]["poor.txt"]["value"] == (10 * 90 + 20 * 30) / 30
    assert 30 < found["means"]["poor.txt"]["low"] < 50 < found["means"]["poor.txt"]["high"] < 70
    assert (found["difference"]["value"], found["difference"]["p"] < 0.01) == (-40, True)


def test_no_cell_becomes_a_formula(write, run):
    text = write("text.txt", "=SUM(1,2)", "+1+1", "-2", "@A1", "#N/A", "zvonček\a")
    run("review", "draw", "-l", "sk", text, "--predictions", text, "-o", "sheet.xlsx")
    cells = [row[2] for row in openpyxl.load_workbook("sheet.xlsx").active.iter_rows(min_row=3)]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {cell.value for cell in cells} == {"=SUM(1,2)", "+1+1", "-2", "@A1", "#N/A", "zvonček\ufffd"}


def test_roman_lines_need_no_gold_and_urdu_reads_right_to_left(write, run):
    text, predictions = write("chat.txt", "mera dil"), write("p.txt", "میرا دل")
    run("review", "draw", "-l", "ur", text, "--predictions", predictions, "-o", "sheet.xlsx")
    _, typed, output, *_ = openpyxl.load_workbook("sheet.xlsx").active[3]
    assert (typed.value, typed.alignment.readingOrder, output.alignment.readingOrder) == ("mera dil", 0, 2)


def test_a_sheet_that_may_hold_ratings_is_not_overwritten(write, refusal):
    text, existing = write("text.txt", *LINES), write("sheet.xlsx", "ratings")
    assert "exists" in refusal("review", "draw", "-l", "sk", text, "-o", existing)
    assert Path(existing).read_text() == "ratings\n"


def test_mean_and_agreement_with_a_rating_missing(write, summary):
    found = summary(sheet(write, "a.csv", 10, "50 %", "90,0", 70), sheet(write, "b.csv", 30, 50, 70, ""))
    assert (found["raters"], found["items"], found["ratings"]) == (2, 4, 7)
    assert found["means"]["all items"]["value"] == (20 + 50 + 80 + 70) / 4
    # The six paired ratings have the mean 50 and squares that sum to 4,000; within items they sum to 400.
    assert found["alpha"] == pytest.approx(1 - (400 / 3) / (4000 / 5))
    assert found["mean_disagreement"] == pytest.approx(40 / 3)


def test_one_rater_gives_no_agreement(write, run):
    output = run("review", "score", sheet(write, "a.csv", 60, 95))
    assert "77.5 [60.0, 95.0]" in output
    assert "no item has two raters" in output


@pytest.mark.parametrize("rating", ["101", "-5", "good", "0.8", "nan", "80-90"])
def test_what_is_no_rating_is_refused_with_its_line(write, refusal, rating):
    assert f"a.csv, line 3: {rating!r} is no rating" in refusal(
        "review", "score", sheet(write, "a.csv", 50, rating)
    )


def test_a_raters_own_average_is_no_item(write, run):
    filled = write("a.csv", "item,input,rating", "A,uz,50", "B,kon,70", "Average,,60")
    assert "items: 2, ratings: 2" in run("review", "score", filled)


def test_sheets_and_keys_that_do_not_fit_are_refused(write, refusal):
    filled = sheet(write, "a.csv", 50, 60)
    assert "has no ratings" in refusal("review", "score", filled, sheet(write, "b.csv", "", ""))
    assert "is empty" in refusal("review", "score", write("empty.csv"))
    assert "given twice" in refusal("review", "score", filled, filled)
    assert "has no item B" in refusal("review", "score", filled, "--key", write("k.json", '{"sk": ["A"]}'))
    assert "is no key" in refusal("review", "score", filled, "--key", filled)
