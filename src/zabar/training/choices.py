"""Turns a corpus into examples for the context network."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zabar.engine.backend import Proposer, describe_tokens
from zabar.engine.features import Described
from zabar.training.chooser import Choices
from zabar.training.loop import Progress
from zabar.training.tokens import TokenCorpus

_REPEAT_DISCOUNT = 0.7


def out_of_fold_choices(
    corpus: TokenCorpus,
    typed: Sequence[str],
    proposer_without: Callable[[int], Proposer],
    is_right: Callable[[int, Described], Sequence[bool]],
    progress: Progress,
) -> Choices:
    """Each fold meets a lexicon that has not seen it, so the network learns how far to trust one on new text.

    `typed` is how each type of token is typed; `is_right` judges the forms proposed for a type.
    """
    folds = corpus.per_token(np.where(corpus.line_weights > 0, corpus.line_folds, -1))
    case_of_token = np.zeros(len(corpus.tokens), np.int32)
    tokens: list[NDArray[np.int32]] = []
    candidates: list[NDArray[Any]] = []
    right: list[NDArray[np.bool_]] = []
    weights: list[NDArray[np.float32]] = []
    for fold in progress(range(int(folds.max()) + 1), "candidates"):
        proposer = proposer_without(fold)
        types, cases = np.unique(corpus.tokens[folds == fold], return_inverse=True)
        case_of_token[folds == fold] = cases + sum(map(len, tokens))
        by_token = describe_tokens(proposer, list({typed[number] for number in types.tolist()}))
        described = [by_token[typed[number]] for number in types.tolist()]
        tokens.append(proposer.features.token_table(described))
        candidates.append(proposer.features.candidate_table(described))
        right.append(np.zeros((len(types), proposer.features.most), np.bool_))
        # A novel's hero is one unknown name, however often he appears.
        common = np.array([proposal.group.startswith("common") for proposal in described], np.bool_)
        weights.append(np.where(common, 1, np.bincount(cases) ** -_REPEAT_DISCOUNT).astype(np.float32))
        for case, (number, proposal) in enumerate(zip(types.tolist(), described, strict=True)):
            if len(proposal.forms) > 1 and not all(verdicts := is_right(number, proposal)):
                right[-1][case, : len(verdicts)] = verdicts
    table = np.concatenate(tokens)
    rows = (np.cumsum(table[:, 0] > 1) - 1).astype(np.int32)
    return Choices(corpus, case_of_token, table, rows, *map(np.concatenate, (candidates, right, weights)))
