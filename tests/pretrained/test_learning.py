"""Each back end is trained until it has learned a toy task, and is scored on text that it has not seen."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import zabar
from zabar.errors import InputError
from zabar.evaluation import score_model
from zabar.pretrained import load_model, train
from zabar.training.recipe import Data, read_recipe

RECIPES = Path(__file__).parents[2] / "recipes"


@pytest.mark.parametrize("name", ["character_tagger", "subword_tagger", "byte_restorer"])
def test_marks_that_need_context_are_learned(name, request, data):
    model = zabar.load(request.getfixturevalue(name))
    assert score_model(model, data / "dev.txt")["word_accuracy"] > 0.97


def test_transliteration_is_learned(transliterator, data, run):
    assert score_model(zabar.load(transliterator), data / "dev.pairs.tsv")["exact"] > 0.9
    assert run("transliterate", "--model", transliterator, "--text", "Kalam, 12 sar?") == "کلم، 12 سر؟\n"


def test_beams_give_alternatives(transliterator):
    [word] = zabar.load(transliterator).analyze("kalam").words
    assert len(word.alternatives) > 1


@pytest.mark.parametrize("name", ["character_tagger", "subword_tagger", "byte_restorer"])
def test_a_line_of_many_windows_is_restored_to_its_end(name, request):
    output = zabar.load(request.getfixturevalue(name))("zena a kon den voda maso " * 40)
    assert sum(word in ("žena", "kôň", "deň", "mäso") for word in output.split()[-60:]) > 30


def test_a_checkpoint_is_loaded_without_a_manifest_and_fine_tuned(byte_restorer, trained, sentences):
    checkpoint, typed = byte_restorer / "network", zabar.strip(sentences[0], "sk")
    assert load_model("sk", checkpoint)(typed) == sentences[0]
    tuned = trained("seq2seq", model=str(checkpoint), epochs=0.1, learning_rate=1e-5)
    assert zabar.load(tuned)(typed) == sentences[0]


def test_dropout_applies_to_a_fine_tuned_character_transformer(transliterator, trained):
    start = str(transliterator / "network")
    folders = [trained("seq2seq", "ur", model=start, epochs=0.1, dropout=share) for share in (0.0, 0.5)]
    without, with_dropout = ((folder / "network/model.safetensors").read_bytes() for folder in folders)
    assert without != with_dropout


def test_the_guard_gives_back_lines_whose_letters_changed_and_counts_them(untrained_restorer, data, run):
    model = load_model(model=untrained_restorer, constrained=False)
    assert model("zena a kon\n\nvoda") == "zena a kon\n\nvoda"
    assert model.backend.rejected == 2
    output = run("evaluate", "--model", untrained_restorer, "--unconstrained", data / "dev.txt")
    assert "lines rejected by the guard 20" in " ".join(output.split())


def test_the_guard_passes_a_sound_output(byte_restorer, sentences, restored):
    model = load_model(model=byte_restorer, constrained=False)
    assert sum(restored(model, sentence) == sentence for sentence in sentences) > 10


def test_only_the_named_marks_are_learned(trained):
    model = zabar.load(trained("tagger", only="caron", epochs=4))
    assert model("zena kôn maso") == "žena kôň maso"


def test_a_resumed_run_equals_an_unbroken_one(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr("zabar.training.loop._SECONDS_BETWEEN_CHECKPOINTS", 0)
    short, taken = recipe("tagger", epochs=0.6, dropout=0.1), []

    def interrupted(steps, label):
        yield from steps[:5]
        raise KeyboardInterrupt

    def watched(steps, label):
        taken.extend(steps)
        return steps

    with pytest.raises(KeyboardInterrupt):
        train(short, tmp_path / "resumed", interrupted)
    assert train(short, tmp_path / "resumed", watched).files == train(short, tmp_path / "whole").files
    assert taken[0] == 5
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "whole"]


def test_the_checkpoint_that_is_best_on_dev_is_kept(recipe, tmp_path):
    # The dev text has one mark, which is never taught. The longer a model learns, the more it adds there.
    (tmp_path / "train.txt").write_text("žena kôň deň mäso\n" * 64, encoding="utf-8")
    (tmp_path / "dev.txt").write_text("maso den kon zena á\n", encoding="utf-8")
    learning = replace(recipe("tagger", epochs=30, dev_metric="word_accuracy"), folder=tmp_path)
    watching = replace(learning, settings=learning.settings | {"evaluations": 60})
    last, best = (train(r, tmp_path / "model").scores["dev.txt"] for r in (learning, watching))
    assert best["word_accuracy"] > last["word_accuracy"]


def test_text_without_marks_is_refused(recipe, tmp_path):
    (tmp_path / "bare.txt").write_text("voda a kon\n", encoding="utf-8")
    bare = replace(recipe("tagger"), folder=tmp_path, data=(Data("text", "bare.txt"),), dev=())
    with pytest.raises(InputError, match="no marked Slovak text"):
        train(bare, tmp_path / "model")


@pytest.mark.parametrize("name", ["kathe", "koshur", "nuqta-nano"])
def test_the_recipes_train(name, tmp_path, run):
    path = RECIPES / f"{name}.toml"
    read = read_recipe(path, tmp_path)
    for number, pattern in enumerate([*(data.files for data in read.data), *read.dev, *read.exclude]):
        file = tmp_path / pattern.replace("*.", "other.").rstrip("*")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("kalam\tقلم\n" if name == "nuqta-nano" else f"سُہ چھُ گَرِ {number}\n", encoding="utf-8")
    small = ["model=''", "layers=1", "width=16", "feed_forward=16", "epochs=1"]
    run("train", path, "--data", tmp_path, "-o", tmp_path / "model", *(f"--set={s}" for s in small))
    assert zabar.load(tmp_path / "model").orthography.code == read.language


def test_from_a_corpus_to_the_olympiads_files(masked_lm, data, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    Path("test.tsv").write_text("id\ttext\n7\tzena a kon.\n", encoding="utf-8")
    run("prepare", "text", data / "train.txt", "-l", "sk", "-o", "corpus")
    assert json.loads(Path("corpus/stats.json").read_text(encoding="utf-8"))["train_pairs"]
    for name, more in (("zero-shot", []), ("fine-tuned", ["--set=head_learning_rate=5e-3"])):
        recipe = RECIPES / f"olympiad-{name}.toml"
        run("train", recipe, "--data", "corpus", "-o", name, f"--set=model={masked_lm}", *more)
        run("restore", "--model", name, "--column", "text", "test.tsv", "-o", f"{name}.tsv")
        assert Path(f"{name}.tsv").read_text(encoding="utf-8") == "id\ttext\n7\tžena a kôň.\n"
