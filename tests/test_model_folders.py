"""Stored models: what is refused, and how."""

import json
import shutil

import pytest

import zabar
from zabar.loading import installed_models, model_folder


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(model_folder("ks"), tmp_path / "model")


def test_a_copied_folder_is_the_same_model(folder):
    assert zabar.restore("سہ چھ کاشر", folder) == zabar.restore("سہ چھ کاشر", "ks")


@pytest.mark.parametrize("name", ["manifest.json", *installed_models()["ks"].files])
def test_a_cut_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(zabar.ModelError, match=f"damaged \\({name}"):
        zabar.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99, "new": 1}))
    with pytest.raises(zabar.ModelError, match="upgrade zabar"):
        zabar.load(folder)


def test_an_unknown_language_lists_the_installed_ones():
    with pytest.raises(zabar.ModelError, match="cs, hi, ks, sk, ur"):
        zabar.load("xx")


def test_a_model_of_the_other_task_names_the_right_function():
    with pytest.raises(zabar.ModelError, match="use transliterate"):
        zabar.restore("hai", "ur")


@pytest.mark.parametrize("code", installed_models())
def test_each_card_names_every_source_and_licence(code):
    card = (model_folder(code) / "README.md").read_text(encoding="utf-8").replace("\\", "")
    sources = installed_models()[code].sources
    assert sources and all(row["source"] in card and row["licence"] in card for row in sources)
