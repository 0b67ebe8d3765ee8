"""The error report."""

from pathlib import Path

import lxml.html
import pytest

from zabar.evaluation import Gold
from zabar.evaluation.breakdown import Breakdown
from zabar.evaluation.scoring import Trial


@pytest.fixture
def report(run):
    def page(*arguments):
        run("evaluate", *arguments, "--resamples", "20", "--report", "report.html")
        return lxml.html.fromstring(Path("report.html").read_text(encoding="utf-8"))

    return page


def panel(page, title):
    (section,) = page.xpath("//section[starts-with(h4, $title)]", title=title)
    return [[cell.text_content().strip() for cell in row] for row in section.xpath(".//tr[td]")]


def test_errors_are_sorted_into_kinds(write, report):
    gold = write("gold.txt", "kôň a kôň", "les rastie")
    predictions = write("p.txt", "kon a kóň", "leš rastie")
    counts = write("counts.tsv", "Kôň\t30", "a\t5000", "rastie\t20")
    page = report("-l", "sk", gold, "--predictions", predictions, "--word-counts", counts)
    assert panel(page, "Confusions by letter") == [
        ["ô", "o", "1"],
        ["ň", "n", "1"],
        ["ô", "ó", "1"],
        ["s", "š", "1"],
    ]
    assert ["circumflex", "acute", "1"] in panel(page, "Confusions by mark")
    assert panel(page, "Insertions") == [["acute", "1"], ["caron", "1"]]
    assert panel(page, "Deletions") == [["circumflex", "2"], ["caron", "1"]]
    assert [row[:3] for row in panel(page, "By word length")] == [
        ["1–2", "1", "0"],
        ["3–4", "3", "3"],
        ["5–6", "1", "0"],
    ]
    assert panel(page, "By frequency")[:2] == [["0", "1", "1", "100.0%"], ["20–99", "3", "2", "66.7%"]]
    assert [row[1:3] for row in panel(page, "Known and unknown")] == [["4", "2"], ["1", "1"]]
    assert page.xpath("//ins/text()") == ["ôň", "ô", "s"]
    assert page.xpath("//del/text()") == ["on", "ó", "š"]


def test_the_page_carries_a_font_for_kashmiri(write, report):
    gold = write("gold.txt", "سُہ چھُ")
    page = report("-l", "ks", gold, "--predictions", write("p.txt", "سہ چھ"))
    assert "data:font/woff2;base64,d09GMg" in page.findtext(".//style")
    assert "font-src data:" in page.xpath("string(//meta[@http-equiv]/@content)")


def test_a_models_sources_and_confidence(table_model):
    model = table_model("sk", {"sud": {"súd": 3, "sud": 1}})
    trial, breakdown = (
        Trial(Gold.from_lines(["súd sud les"]), model.orthography),
        Breakdown(model.orthography),
    )
    for verdict in trial.verdicts(trial.run(model)):
        breakdown.add(verdict)
    assert [group[1:] for group in breakdown.by_source()] == [(2, 1), (1, 0)]
    assert breakdown.calibration() == [(0.75, 0.5, 2), (1, 1, 1)]


def test_the_page_holds_its_plots_and_refers_to_nothing(write, report):
    page = report("-l", "sk", write("gold.txt", "Ďakujem, už som doma."), "--biases", "0,1")
    assert [address[:18] for address in page.xpath("//@src | //@href")] == ["data:image/svg+xml"] * 2


def test_markup_in_the_text_stays_text(write, report):
    line = "<script>alert(1)</script> {{ 1 + 1 }} <img src=x> kôň"
    page = report("-l", "sk", write("a&b.txt", line), "--predictions", write("p.txt", line[:-1] + "n"))
    assert not page.xpath("//script | //img")
    assert page.xpath("string(//dd)") == line
    assert page.xpath("string(//h2)") == "a&b.txt"


def test_right_to_left_text_is_marked_so_and_marks_stay_on_their_letters(write, report):
    page = report("-l", "ks", write("gold.txt", "س\u064fہ"), "--predictions", write("p.txt", "سہ"))
    assert page.xpath("//dd/@dir") == ["rtl", "rtl"]
    assert page.xpath("//ins/text()") == ["س\u064f"]


def test_a_lexicon_is_broken_down_by_the_length_of_the_input(write, report):
    page = report("-l", "ur", write("words.tsv", "کتاب\tkitaaab\t1"), "--predictions", write("p.txt", "قتب"))
    assert panel(page, "By length of the input") == [["7–8", "1", "1", "100.0%"]]
    assert panel(page, "Confusions by letter") == [["ک", "ق", "1"]]
    assert panel(page, "Deletions") == [["ا", "1"]]
