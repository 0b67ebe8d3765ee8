"""From a recipe to a finished model folder, whichever the back end."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from zabar.corpus.readers import marked_lines, sentence_pairs
from zabar.engine.backend import open_engine
from zabar.engine.folder import Manifest, check_replaceable, new_folder, seal_folder
from zabar.engine.model import Model
from zabar.evaluation import Gold, read_gold
from zabar.training.card import write_card
from zabar.training.finish import calibrate, headline_scores
from zabar.training.loop import Progress, no_progress
from zabar.training.recipe import Recipe
from zabar.training.restoring import train_restoring
from zabar.training.settings import EngineSettings
from zabar.training.transliterating import train_transliterating


def dev_sets(recipe: Recipe) -> Iterator[Gold]:
    for path in recipe.dev_files:
        yield replace(read_gold(path, recipe.orthography), name=path.relative_to(recipe.folder).as_posix())
    for data, path in recipe.files("text", "sentence_pairs"):
        if data.kind == "text":
            gold = Gold.from_lines(data.split(marked_lines(path))[1] if data.held_back else ())
        else:
            gold = Gold.from_sentences(data.split(sentence_pairs(path))[1])
        if gold.examples and (gold.kind == "marked") == (recipe.orthography.task == "restore"):
            yield replace(gold, name=f"{path.relative_to(recipe.folder).as_posix()}, held back")


def train_engine(recipe: Recipe, output: Path, progress: Progress = no_progress) -> Manifest:
    settings = recipe.typed_settings(EngineSettings())
    check_replaceable(output)
    dev, checkpoints = list(dev_sets(recipe)), recipe.checkpoints(output)
    train = train_restoring if recipe.orthography.task == "restore" else train_transliterating
    with new_folder(output) as folder:
        manifest = recipe.manifest(train(recipe, settings, folder, checkpoints, progress))
        seal_folder(folder, manifest, recipe.orthography)
        model = Model(open_engine(folder, manifest, recipe.orthography))
        manifest.calibration = calibrate(model, dev)
        model = replace(model, calibration=manifest.calibration)
        manifest.scores = {gold.name: headline_scores(model, gold) for gold in dev}
        seal_folder(folder, manifest, recipe.orthography)
        write_card(folder, manifest)
        # Windows cannot move a folder whose files are mapped into memory.
        del model
    shutil.rmtree(checkpoints, ignore_errors=True)
    return manifest
