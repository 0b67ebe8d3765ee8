"""`zabar evaluate`: intervals, signatures, two systems, translations and the sweep."""

import subprocess
import sys
from pathlib import Path

import pytest

from zabar.evaluation import Gold
from zabar.evaluation.results import score_systems
from zabar.evaluation.scoring import Trial
from zabar.evaluation.sweep import sweep
from zabar.evaluation.systems import System

EVERYDAY = ["Ďakujem, už som doma.", "Včera sme boli v škole.", "Môžem prísť až večer."]


def right_in(write, name, right, size):
    return write(name, *["áno"] * right, *["ano"] * (size - right))


def test_the_interval_of_a_share_is_the_binomial_one(write, evaluated):
    gold, predictions = right_in(write, "gold.txt", 400, 400), right_in(write, "p.txt", 320, 400)
    result = evaluated("-l", "sk", gold, "--predictions", predictions, "--resamples", "1000")
    margin = 1.96 * (0.8 * 0.2 / 400) ** 0.5
    expected = {"value": 0.8, "low": 0.8 - margin, "high": 0.8 + margin}
    assert result["systems"][0]["scores"]["word_accuracy"] == pytest.approx(expected, abs=0.006)
    assert result["counts"] == {"lines": 400, "words": 400}


@pytest.mark.parametrize(("gained", "p"), [(0, 1), (1, 1), (3, 2 / 2**3), (5, 2 / 2**5), (20, 0)])
def test_the_paired_test_is_the_sign_test_where_lines_are_right_or_wrong(write, evaluated, gained, p):
    gold = right_in(write, "gold.txt", 50, 50)
    first, second = right_in(write, "a.txt", 25, 50), right_in(write, "b.txt", 25 + gained, 50)
    result = evaluated(
        "-l", "sk", gold, "--predictions", first, "--predictions", second, "--resamples", "1000"
    )
    difference = result["differences"]["word_accuracy"]
    assert difference["value"] == pytest.approx(gained / 50)
    assert difference["p"] == pytest.approx(p, abs=0.03)
    assert 0 <= difference["low"] <= difference["value"] <= difference["high"]


def test_a_model_beside_a_file(write, run):
    gold = write("gold.txt", *EVERYDAY)
    bare = write("bare.txt", *run("strip", "-l", "sk", gold).splitlines())
    table = run("evaluate", "--model", "sk", "--predictions", bare, gold).splitlines()
    assert table[1].split() == ["sk", "bare.txt", "difference", "p"]
    words = table[2].split()
    assert (words[:3], words[5], words[8]) == (["words", "right", "1.0000"], "0.3846", "-0.6154")  # 5 of 13


def test_each_gold_file_is_scored_apart(write, run):
    output = run("evaluate", "-l", "sk", write("a.txt", *EVERYDAY), write("b.txt", EVERYDAY[0]))
    assert "a.txt: 3 lines, 13 words" in output
    assert "b.txt: 1 lines, 4 words" in output


def test_the_signature_changes_with_whatever_a_score_depends_on(write, evaluated):
    gold, other = write("gold.txt", *EVERYDAY), write("other.txt", *EVERYDAY[1:])
    settings = [
        [gold],
        [other],
        [gold, "--only", "caron"],
        [gold, "--none-bias", "1"],
        [gold, "--min-confidence", "0.9"],
        [gold, "--dictionary", write("words.txt", "doma")],
        [gold, "--typing", "as-is"],
        [gold, "--seed", "1"],
        [gold, "--bleu"],
        [gold, "--predictions", gold],
    ]
    assert len({evaluated("-l", "sk", *words)["systems"][0]["signature"] for words in settings}) == len(
        settings
    )
    assert evaluated("-l", "sk", gold) == evaluated("-l", "sk", gold)


def test_restoring_a_translation_raises_its_bleu(write, evaluated):
    gold = write("gold.txt", "Ďakujem, už som doma a môžem spať.")
    translation = write("mt.txt", "Dakujem, uz som doma a chcem spat.")
    result = evaluated("--model", "sk", "--predictions", translation, "--translations", translation, gold)
    restored, unrestored = (system["scores"] for system in result["systems"])
    assert unrestored["bleu_chrf"]["value"] < restored["bleu_chrf"]["value"] < 100
    assert set(restored) == {"bleu", "chrf", "bleu_chrf", "marks_per_100", "gold_marks_per_100"}


def test_the_sweep_names_the_best_bias_nearest_to_zero(table_model):
    # Log odds of a mark: 1.39 for the wrong `súd`, 2.94 for the right `pás`.
    model = table_model("sk", {"sud": {"súd": 80, "sud": 20}, "pas": {"pás": 95, "pas": 5}})
    trial = Trial(Gold.from_lines(["sud pás"]), model.orthography)
    result = sweep(trial, System("toy", model), [0, 1, 2, 2.5, 3], None, 10, lambda *_: None)
    assert result.values("f1") == [2 / 3, 2 / 3, 1, 1, 0]
    assert result.conclusion == "Best none bias: 2 (marks: F1 1.0000)."


def test_the_sweep_as_a_table_and_a_plot(write, run):
    output = run(
        "evaluate", "-l", "sk", write("gold.txt", *EVERYDAY), "--biases", "-99,0,99", "--plot", "s.png"
    )
    assert "0 (best)" in output
    assert "Best none bias: 0 " in output
    assert Path("s.png").read_bytes().startswith(b"\x89PNG")


def test_lines_that_a_guard_rejects_are_counted(table_model):
    model = table_model("sk", {})
    backend, read = model.backend, model.backend.read
    backend.rejected = 7

    def rejecting(passage):
        backend.rejected += passage.tokens.count("zle")
        return read(passage)

    backend.read = rejecting
    trial = Trial(Gold.from_lines(["áno", "zlé", "zlé"]), model.orthography)
    assert score_systems(trial, [System("toy", model)], 10).table()[-1] == [
        "lines rejected by the guard",
        "2",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--predictions gold.txt", "no language given"),
        ("-l sk --only dot", "no mark named 'dot'"),
        ("-l sk --typing chat", "choose from bare, as-is, half-marked"),
        ("-l sk --predictions gold.txt --sweep", "only a model"),
        ("-l sk --predictions gold.txt --none-bias 1", "--none-bias is for a model"),
        ("-l sk --predictions gold.txt gold.txt", "belongs to one gold file"),
        ("-l sk --sweep-by joy", "choose from word_accuracy"),
        ("-l sk --report gold.txt", "ends in .html"),
        ("-l sk --plot gold.txt", "ends in .png"),
        ("--model sk --model ks", "different languages"),
        ("--model sk --model sk --model sk", "only two systems"),
    ],
)
def test_options_that_do_not_fit_are_refused(write, refusal, arguments, message):
    assert message in refusal("evaluate", write("gold.txt", *EVERYDAY), *arguments.split())


@pytest.mark.parametrize(
    ("option", "status", "text"), [([], 0, "words right"), (["--bleu"], 1, "'train' extra")]
)
def test_plain_scores_need_no_extra(write, option, status, text):
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["torch", "sacrebleu", "matplotlib", "jinja2", "openpyxl"]))
        from zabar.cli import main
        main()"""
    command = [sys.executable, "-c", script, "evaluate", "-l", "sk", write("gold.txt", *EVERYDAY), *option]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status
    assert text in result.stdout + result.stderr
