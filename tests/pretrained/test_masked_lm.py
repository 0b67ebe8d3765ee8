import pytest

import zabar
from zabar.pretrained import load_model, train
from zabar.pretrained.loading import masked_lm_backend
from zabar.pretrained.settings import MaskedLMSettings
from zabar.text.orthography import load_orthography
from zabar.training.recipe import Recipe


@pytest.fixture(scope="module")
def zero_shot(masked_lm):
    return load_model("sk", masked_lm=masked_lm, vocabulary_only=True)


@pytest.mark.parametrize("text", ["žena chce byť a.", "žena má byt a.", "kôň mäso deň."])
def test_the_vocabulary_proposes_and_the_context_chooses(zero_shot, restored, text):
    assert restored(zero_shot, text) == text


@pytest.mark.parametrize("text", ["voda krajský súd a.", "voda plný sud a."])
def test_a_candidate_of_three_tokens_can_beat_one_of_one(masked_lm, text):
    def equally_common(word):
        return {"sud": 1.0, "súd": 1.0} if word == "sud" else {}

    backend = masked_lm_backend(load_orthography("sk"), MaskedLMSettings(str(masked_lm)), equally_common)
    assert zabar.Model(backend)(text.replace("súd", "sud")) == text


def test_the_lexicon_proposes_words_that_the_vocabulary_lacks(masked_lm, run):
    assert run("restore", "-l", "sk", "--masked-lm", masked_lm, "--text", "Dakujem.") == "Ďakujem.\n"


def test_a_line_longer_than_the_network_can_read_is_restored_to_its_end(zero_shot, restored):
    text = "kôň mäso deň " * 40
    assert restored(zero_shot, text) == text


def test_its_recipe_writes_a_folder_that_loads_like_any_other(masked_lm, tmp_path):
    settings = {"model": str(masked_lm), "vocabulary_only": True}
    train(Recipe(tmp_path, "sk", backend="masked-lm", settings=settings), tmp_path / "model")
    assert zabar.load(tmp_path / "model")("kon a zena") == "kôň a žena"
