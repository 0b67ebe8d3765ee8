"""Scores for models and files of predictions, error reports, and sheets for human judges."""

from zabar.evaluation.gold import Gold, read_gold
from zabar.evaluation.outcomes import Outcome
from zabar.evaluation.scoring import score_model, score_texts, word_outcomes

__all__ = ["Gold", "Outcome", "read_gold", "score_model", "score_texts", "word_outcomes"]
