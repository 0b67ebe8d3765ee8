"""`zabar adapt`: a writer's own spellings, learnt from a sample."""

import pickle
import random
import subprocess
import sys

import pytest

import zabar

NAME = "Vŕbäcký"


def sentences(*slots):
    chance = random.Random(0)
    return [" ".join(map(chance.choice, slots)) + "." for _ in range(300)]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("writer") / "sample.txt"
    lines = sentences(
        ["Včera", "Dnes", "Potom", "Ráno", "Večer"],
        [NAME, "učiteľ", "sused", NAME],
        ["kúpil", "našiel", "čítal", "zničil"],
        ["žltý", "starý", "veľký", "ťažký"],
        ["zošit", "časopis", "slovník", "fórmulár"],
    )
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def adapted(sample):
    return zabar.adapt("sk", sample, sample.with_name("model"))


def test_the_writers_words_are_learnt_and_the_rest_is_kept(adapted):
    typed = "Dakujem, Vrbacky uz poslal formular."
    assert NAME not in zabar.restore(typed, "sk")
    assert zabar.restore(typed, adapted.folder) == f"Ďakujem, {NAME} už poslal fórmulár."


def test_the_gain_is_measured_on_a_held_back_part(adapted):
    assert 0 < adapted.held_back_words < adapted.sample_words / 4
    assert adapted.errors_after < adapted.errors_before / 4


def test_an_adapted_model_keeps_the_promises(adapted):
    model = pickle.loads(pickle.dumps(zabar.load(adapted.folder)))
    lines = ["VRBACKY kúpa formulár", "", "pozri ziak@example.org", "Vrbácky  cital\tzosit"]
    results = [model(line) for line in lines]
    assert model("\n".join(lines)).split("\n") == results
    assert [zabar.strip(line, "sk") for line in results] == [zabar.strip(line, "sk") for line in lines]
    assert results[0].startswith(f"{NAME.upper()} kúpa") and "rbá" in results[3].replace("ŕ", "r")


def test_the_command_needs_no_torch(sample, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from zabar.cli import main; main()"
    command = [sys.executable, "-c", program, "adapt", "-l", "sk", sample, "-o", tmp_path / "model"]
    assert "% fewer" in subprocess.check_output(command, text=True)


@pytest.mark.parametrize(("spelling", "with_roman"), [("لئیے", False), ("لیئے", True)])
def test_an_urdu_writers_spelling_is_learnt(tmp_path, spelling, with_roman):
    slots = [
        {"wo": "وہ", "hum": "ہم", "aap": "آپ", "sab": "سب", "log": "لوگ"},
        {"aaj": "آج", "kal": "کل", "phir": "پھر", "ab": "اب", "bhi": "بھی"},
        {"kaam": "کام", "khane": "کھانے", "pani": "پانی", "kitab": "کتاب"},
        {"ke": "کے"},
        {"liye": spelling},
        {"aaye": "آئے", "gaye": "گئے", "chale": "چلے", "baithe": "بیٹھے"},
    ]
    lines = sentences(*([*slot.values()] for slot in slots))
    if with_roman:
        lines = map("\t".join, zip(sentences(*map(list, slots)), lines, strict=True))
    (tmp_path / "sample.txt").write_text("\n".join(lines), encoding="utf-8")
    zabar.adapt("ur", tmp_path / "sample.txt", tmp_path / "model")
    assert spelling not in zabar.transliterate("hum kaam ke liye aaye", "ur")
    assert spelling in zabar.transliterate("hum kaam ke liye aaye", tmp_path / "model")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("toto je veta bez znamienok " * 40, "no Slovak marks"), ("Žltý kôň.", "at least 50"), ("", "0 words")],
)
def test_a_sample_that_shows_nothing_is_refused(tmp_path, run, text, cause):
    (tmp_path / "sample.txt").write_text(text, encoding="utf-8")
    result = run("adapt", "-l", "sk", tmp_path / "sample.txt", "-o", tmp_path / "model")
    assert result.exit_code == 1 and cause in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["sample.txt"]
