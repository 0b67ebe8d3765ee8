"""Each bad input gets one line that names its cause."""

import json
import shutil
import sys

import pytest

from zabar.errors import InputError
from zabar.pretrained import load_model, train


@pytest.fixture
def refusal(run):
    def message(*options):
        [line] = run("restore", "--text", "zena", *options, status=1).splitlines()
        return line

    return message


@pytest.fixture
def altered(masked_lm, tmp_path):
    """A copy of the masked language model with other values in its configuration."""

    def copy(**changes):
        config = shutil.copytree(masked_lm, tmp_path / "copy") / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | changes))
        return config.parent

    return copy


@pytest.mark.parametrize("option", ["--masked-lm", "--model"])
def test_a_model_that_cannot_be_had(refusal, monkeypatch, option):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    more = ["--vocabulary-only"] * (option == "--masked-lm")
    assert "cannot get the model 'nobody/nothing'" in refusal("-l", "sk", option, "nobody/nothing", *more)


def test_models_of_the_wrong_kind(refusal, masked_lm, untrained_restorer, character_tagger):
    for folder in (untrained_restorer, character_tagger):
        line = refusal("-l", "sk", "--vocabulary-only", "--masked-lm", folder / "network")
        assert "is no masked language model" in line
    assert "is no sequence-to-sequence model" in refusal("-l", "sk", "--model", masked_lm)


def test_damaged_weights(refusal, altered):
    folder = altered()
    (folder / "model.safetensors").write_bytes(b"cut short")
    assert "cannot load the model" in refusal("-l", "sk", "--vocabulary-only", "--masked-lm", folder)


def test_code_in_a_repository_is_never_run(refusal, altered, tmp_path):
    folder = altered(model_type="custom", auto_map={"AutoConfig": "custom.Config"})
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nclass Config: ...\n")
    assert "never runs" in refusal("-l", "sk", "--vocabulary-only", "--masked-lm", folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation_internal"])
def test_a_kernel_that_a_configuration_names_is_not_fetched(altered, monkeypatch, key):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    folder = altered(**{key: "nobody/kernel"})
    assert load_model("sk", masked_lm=folder, vocabulary_only=True)("zena") == "žena"


def test_a_missing_extra(refusal, monkeypatch, character_tagger):
    for name in [name for name in sys.modules if name.startswith("zabar.pretrained")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "'pretrained' extra" in refusal("-l", "sk", "--masked-lm", "any")
    assert "'pretrained' extra" in refusal("--model", character_tagger)


def test_options_that_do_not_fit(refusal, masked_lm, character_tagger):
    assert "add --masked-lm" in refusal("-l", "sk", "--vocabulary-only")
    assert "add -l" in refusal("--masked-lm", masked_lm)
    assert "only adds marks" in refusal("-l", "ur", "--masked-lm", masked_lm)
    assert "--unconstrained is for" in refusal("--model", character_tagger, "--unconstrained")
    assert "is for 'sk'" in refusal("-l", "ks", "--model", character_tagger, "--merge", "known")


@pytest.mark.parametrize(
    ("backend", "settings", "cause"),
    [
        ("lstm", {}, "no back end 'lstm'"),
        ("tagger", {"epochs": 0}, "epochs is 0"),
        ("tagger", {"dropout": 1.0}, "dropout is 1.0"),
        ("tagger", {"width": 50}, "multiple of 8"),
        ("tagger", {"merge": "both"}, "no merge mode 'both'"),
        ("tagger", {"dev_metric": "cer"}, "no dev metric 'cer'"),
        ("tagger", {"beams": 2}, "no setting 'beams'"),
        ("seq2seq", {"architecture": "lstm"}, "no architecture 'lstm'"),
    ],
)
def test_bad_settings(recipe, tmp_path, backend, settings, cause):
    with pytest.raises(InputError, match=cause):
        train(recipe(backend, **settings), tmp_path / "model")
    assert not list(tmp_path.iterdir())
