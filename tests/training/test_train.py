"""`zabar train`, from files to a model that works."""

import lzma
import random

import pytest

import zabar
from zabar.corpus.readers import word_counts
from zabar.training import loop
from zabar.training.recipe import read_recipe
from zabar.training.train import train_engine


@pytest.fixture(scope="module")
def texts(tmp_path_factory, toy_text):
    folder = tmp_path_factory.mktemp("texts")
    (folder / "one.TXT").write_text("\r\n\r\n".join(toy_text[:300]), encoding="utf-8-sig")
    (folder / "two.txt.xz").write_bytes(lzma.compress("\n".join(toy_text[300:]).encode()))
    return folder


@pytest.fixture(scope="module")
def trained(texts, tmp_path_factory, run, small):
    folder = tmp_path_factory.mktemp("models") / "toy"
    result = run("train", "text", "--data", texts, "-l", "toy", "-o", folder, *small)
    assert result.exit_code == 0, result.output
    return folder


def test_a_folder_of_text_is_all_that_a_new_language_needs(trained):
    restored = zabar.restore("Koko pupu ta mala zizazikozi. Rere nini on mala bobo.", trained)
    assert restored == "Koko pupu ta małą żizażikożi. Rere nini on mala bobo."
    assert zabar.strip("małą żi", trained) == "mala zi"


def test_only_the_model_is_left_behind(trained):
    assert [path.name for path in trained.parent.iterdir()] == ["toy"]
    assert "held back" in (trained / "README.md").read_text(encoding="utf-8")


def test_an_interrupted_run_resumes_to_the_same_model(texts, trained, tmp_path, small, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0.2)
    recipe = read_recipe("text", texts, "toy", [setting.removeprefix("--set=") for setting in small])
    first_steps = {}

    def interrupted(steps, label):
        yield from steps[:80]
        raise KeyboardInterrupt

    def noted(steps, label):
        first_steps[label] = steps[0]
        return steps

    with pytest.raises(KeyboardInterrupt):
        train_engine(recipe, tmp_path / "toy", interrupted)
    assert not (tmp_path / "toy").exists()
    train_engine(recipe, tmp_path / "toy", noted)
    assert first_steps["letters"] > 0
    assert zabar.load(tmp_path / "toy").fingerprint == zabar.load(trained).fingerprint


def test_word_lists_and_hunspell_give_words_that_the_text_lacks(texts, tmp_path, run, small):
    (tmp_path / "text.txt").write_bytes((texts / "one.TXT").read_bytes() + "\nOn żaba tu.".encode())
    (tmp_path / "test.txt").write_text("on zaba tu.")
    (tmp_path / "counts.tsv").write_text("word;count\nżoko;500\nkoko;1\n", encoding="utf-8")
    (tmp_path / "toy.dic").write_text("1\nżuk/A\n", encoding="utf-8")
    (tmp_path / "toy.aff").write_text("SET UTF-8\nSFX A Y 1\nSFX A 0 ami .\n")
    data = [("text", "text.txt"), ("counts", "counts.tsv"), ("hunspell", "toy.dic")]
    tables = "".join(f'[[data]]\nkind = "{kind}"\nfiles = "{name}"\n' for kind, name in data)
    (tmp_path / "toy.toml").write_text(f'language = "toy"\nexclude = "test.txt"\n{tables}')
    result = run("train", tmp_path / "toy.toml", "--data", tmp_path, "-o", tmp_path / "model", *small)
    assert result.exit_code == 0, result.output
    model = zabar.load(tmp_path / "model")
    assert model("zukami") == "żukami"
    assert "żoko" in model.backend.proposer.attested("zoko")
    assert not model.backend.proposer.attested("zaba")


@pytest.fixture
def pairs(tmp_path):
    chance = random.Random(0)
    sounds = {"ba": "با", "ki": "کی", "mo": "مو", "sha": "شا", "lu": "لو", "ni": "نی"}
    words = {tuple(chance.choices([*sounds], k=chance.randint(2, 4))) for _ in range(900)}
    rows = sorted(f"{''.join(word)}\t{''.join(map(sounds.get, word))}" for word in words)
    (tmp_path / "train.tsv").write_text("input\ttarget\n" + "\n".join(rows), encoding="utf-8")


@pytest.mark.usefixtures("pairs")
def test_a_listed_word_that_no_pair_has_gets_its_likely_typing(tmp_path, run, small):
    (tmp_path / "counts.tsv").write_text("شاکیبامولونی\t50\nباکی\t1\n", encoding="utf-8")
    data = [("word_pairs", "train.tsv"), ("counts", "counts.tsv")]
    tables = "".join(f'[[data]]\nkind = "{kind}"\nfiles = "{name}"\n' for kind, name in data)
    (tmp_path / "toy.toml").write_text(f'language = "ur"\n{tables}')
    result = run("train", tmp_path / "toy.toml", "--data", tmp_path, "-o", tmp_path / "model", *small)
    assert result.exit_code == 0, result.output
    (word,) = zabar.load(tmp_path / "model").analyze("shakibamoluni").words
    assert (word.text, word.source) == ("شاکیبامولونی", "lexicon")


@pytest.mark.usefixtures("pairs")
def test_word_pairs_teach_the_spelling_of_words_never_seen(tmp_path, run, small):
    (tmp_path / "val.tsv").write_text("input\ttarget\n")
    (tmp_path / "ATTRIBUTION.txt").write_text("Made up for a test.")
    result = run("train", "text", "--data", tmp_path, "-l", "ur", "-o", tmp_path / "model", *small)
    assert result.exit_code == 0, result.output
    assert zabar.transliterate("Shakibamolu?", tmp_path / "model") == "شاکیبامولو؟"
    assert "Made up for a test." in (tmp_path / "model/README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content", "language", "setting", "cause"),
    [
        ("a.txt", "no marks at all here", "toy", "beam=4", "no marked letters"),
        ("a.doc", "żaba", "toy", "beam=4", "check --data"),
        ("a.txt", "żaba", "toy", "width=4", "no setting 'width'"),
        ("a.txt", "żaba", "toy", "folds=many", "give a value like 6"),
        ("a.txt", "żaba", "toy", "folds=0", "at least 2"),
        ("a.txt", "żaba", "toy", "held_out=1.5", "from 0 to 1"),
        ("train.tsv", "input\ttarget\nba\tبا\nki\n", "ur", "beam=4", "train.tsv, line 3"),
        ("train.tsv", "input\ttarget\nba ki\tبا کی\n", "ur", "beam=4", "holds sentences"),
    ],
)
def test_bad_input_gets_one_line_and_no_model(tmp_path, run, name, content, language, setting, cause):
    (tmp_path / name).write_text(content, encoding="utf-8")
    result = run("train", "text", "--data", tmp_path, "-l", language, "-o", tmp_path / "m", "--set", setting)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert cause in result.output
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_folder_with_other_files_is_never_replaced(texts, tmp_path, run):
    (tmp_path / "thesis.txt").write_text("mine")
    result = run("train", "text", "--data", texts, "-l", "toy", "-o", tmp_path)
    assert result.exit_code == 1 and "thesis.txt" in result.output
    assert (tmp_path / "thesis.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "row", ["żaba\t1200", '"żaba","1,200"', "żaba;1 200;", "żaba\t1.2E+03", "żaba 1200.0"]
)
def test_a_count_is_read_as_spreadsheets_write_it(tmp_path, row):
    (tmp_path / "counts").write_text(f"word\tcount\n{row}\n", encoding="utf-8")
    assert list(word_counts(tmp_path / "counts")) == [("żaba", 1200)]


def test_a_count_that_is_no_number_is_refused_with_its_line(tmp_path):
    (tmp_path / "counts").write_text("dom\t7\nkon\t#DIV/0!\n")
    with pytest.raises(zabar.InputError, match="line 2"):
        list(word_counts(tmp_path / "counts"))
