"""The last steps for any new model: confidence calibrated, and scores measured, on text it has not seen."""

from collections.abc import Iterable

from zabar.engine.calibration import ALONE, fit_curves
from zabar.engine.model import Model
from zabar.evaluation import Gold, score_model, word_outcomes
from zabar.text.passage import Passage

_HEADLINES = ("word_accuracy", "derm", "f1", "exact", "cer", "token_exact", "wer", "ece")
_FEWEST_WORDS = 30


def calibrate(model: Model, dev: Iterable[Gold]) -> dict[str, list[float]]:
    """A curve for each group of words that is common enough. `model` must have none yet."""
    outcomes = [(o.word, o.right, gold.kind) for gold in dev for o in word_outcomes(model, gold) if o.word]
    typed = list({word.typed for word, _, _ in outcomes})
    has_sentences = any(kind != "lexicon" for _, _, kind in outcomes)
    proposals = model.backend.read(Passage([part for word in typed for part in (" ", word)] + [""])).proposals
    group_of = {word: proposal.group for word, proposal in zip(typed, proposals, strict=True)}
    grouped = (
        (group_of[word.typed] + ALONE * (has_sentences and kind == "lexicon"), word.confidence, right)
        for word, right, kind in outcomes
    )
    return fit_curves(grouped, _FEWEST_WORDS)


def headline_scores(model: Model, gold: Gold) -> dict[str, float]:
    scores = score_model(model, gold)
    return {name: round(scores[name], 4) for name in _HEADLINES if name in scores}
