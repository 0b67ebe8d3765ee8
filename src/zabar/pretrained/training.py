"""From a recipe to a model folder."""

import math
import random
import shutil
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from zabar.engine.folder import Manifest, check_replaceable, new_folder, seal_folder
from zabar.engine.lattice import Backend
from zabar.engine.model import Model
from zabar.errors import InputError
from zabar.evaluation import Gold, score_model
from zabar.pretrained.lessons import Lesson, sequence_lesson, tagger_lesson, training_lines
from zabar.pretrained.loading import BACKENDS, masked_lm_backend
from zabar.pretrained.merge import Merged, NeighbourLexicon
from zabar.pretrained.settings import MaskedLMSettings, Seq2SeqSettings, TaggerSettings, TrainedSettings
from zabar.training.finish import calibrate, headline_scores
from zabar.training.loop import Progress, fit, no_progress
from zabar.training.recipe import Recipe
from zabar.training.train import dev_sets

# 1 where less is better.
_DEV_METRICS = {
    "restore": {"derm": 1, "dera": 1, "wer": 1, "letter_accuracy": -1, "word_accuracy": -1, "f1": -1},
    "transliterate": {"cer": 1, "mean_word_cer": 1, "exact": -1},
}


def train(recipe: Recipe, output: Path, progress: Progress = no_progress) -> Manifest:
    """Write the recipe's model. A run that was cut short goes on from its last checkpoint."""
    if recipe.backend not in BACKENDS:
        raise InputError(
            f"there is no back end {recipe.backend!r}: choose from engine, {', '.join(BACKENDS)}"
        )
    check_replaceable(output)
    orthography = recipe.orthography
    if recipe.backend != "seq2seq" and orthography.task != "restore":
        raise InputError(f"the {recipe.backend} back end only adds marks: use seq2seq for {orthography.name}")
    if recipe.backend == "masked-lm":
        return _name_masked_lm(recipe, output)

    defaults = TaggerSettings() if recipe.backend == "tagger" else Seq2SeqSettings()
    settings: TrainedSettings = recipe.typed_settings(defaults)
    dev = _Dev(recipe, settings)
    lines = training_lines(recipe) if orthography.task == "restore" else []
    torch.manual_seed(recipe.seed)
    prepare: Callable[..., Lesson[Any]] = tagger_lesson if recipe.backend == "tagger" else sequence_lesson
    lesson = prepare(recipe, settings, lines)
    checkpoints = recipe.checkpoints(output)
    _fit(lesson, settings, recipe.seed, checkpoints / f"{recipe.backend}.pt", dev, progress)

    manifest = recipe.manifest(asdict(settings) | lesson.manifest_settings)
    backend = lesson.backend()
    with new_folder(output) as folder:
        lesson.save(folder)
        if lines:
            lexicon = NeighbourLexicon.count(orthography, settings.learned(orthography), lines)
            lexicon.save(folder)
            backend = Merged(backend, lexicon, settings.merge)
        model = Model(backend).with_options(only=settings.only or None)
        manifest.calibration = calibrate(model, dev.golds)
        model = replace(model, calibration=manifest.calibration)
        manifest.scores = {gold.name: headline_scores(model, gold) for gold in dev.golds}
        seal_folder(folder, manifest, orthography)
    shutil.rmtree(checkpoints)
    return manifest


def _name_masked_lm(recipe: Recipe, output: Path) -> Manifest:
    """Nothing is trained: the folder names the model, once that is known to load."""
    settings = recipe.typed_settings(MaskedLMSettings())
    if Path(settings.model).is_dir():
        settings = replace(settings, model=str(Path(settings.model).resolve()))
    masked_lm_backend(recipe.orthography, settings)
    manifest = recipe.manifest(asdict(settings))
    with new_folder(output) as folder:
        seal_folder(folder, manifest, recipe.orthography)
    return manifest


class _Dev:
    """An even sample of each dev file, and the metric that picks the best checkpoint."""

    def __init__(self, recipe: Recipe, settings: TrainedSettings) -> None:
        metrics = _DEV_METRICS[recipe.orthography.task]
        self._metric, self._only = settings.dev_metric or next(iter(metrics)), settings.only or None
        if self._metric not in metrics:
            raise InputError(f"there is no dev metric {self._metric!r}: choose from {', '.join(metrics)}")
        self._sign = metrics[self._metric]
        self.golds = [_sampled(gold, settings.dev_limit) for gold in dev_sets(recipe)]

    def error(self, backend: Backend) -> float:
        scores = (score_model(Model(backend), gold, only=self._only) for gold in self.golds)
        return self._sign * fmean(row.get(self._metric, 0.0) for row in scores)


def _sampled(gold: Gold, limit: int) -> Gold:
    if not limit or (step := math.ceil(len(gold.examples) / limit)) == 1:
        return gold
    return replace(gold, examples=gold.examples[::step], name=f"{gold.name} (1 in {step})")


def _fit(
    lesson: Lesson[Any], settings: TrainedSettings, seed: int, checkpoint: Path, dev: _Dev, progress: Progress
) -> None:
    @lru_cache(1)
    def batches(epoch: int) -> list[list[Any]]:
        chance = random.Random(f"{seed} {epoch}")
        order = sorted(chance.sample(lesson.examples, len(lesson.examples)), key=lesson.size)
        grouped = [order[start : start + settings.batch] for start in range(0, len(order), settings.batch)]
        return chance.sample(grouped, len(grouped))

    per_epoch = len(batches(0))
    steps = math.ceil(settings.epochs * per_epoch)
    groups = [
        {"params": [p for p in module.parameters() if p.requires_grad], "lr": rate}
        for module, rate in lesson.learning_rates.items()
    ]
    # Sharp attention fills gradients with denormal numbers, which a CPU is many times slower at.
    torch.set_flush_denormal(True)
    try:
        fit(
            lesson.network,
            [
                torch.optim.AdamW(
                    groups, betas=(0.9, settings.beta2), weight_decay=settings.weight_decay, fused=True
                )
            ],
            lambda step: lesson.loss(batches(step // per_epoch)[step % per_epoch]),
            steps,
            checkpoint,
            seed=seed,
            warm_up=settings.warm_up,
            dev_error=(lambda: dev.error(lesson.backend())) if dev.golds else None,
            dev_every=math.ceil(steps / settings.evaluations),
            progress=progress,
        )
    finally:
        torch.set_flush_denormal(False)
