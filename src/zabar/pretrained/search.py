"""Beam search over a batch of fixed shape. With one beam it is greedy decoding."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from transformers.modeling_outputs import BaseModelOutput

from zabar.pretrained.hub import Network
from zabar.pretrained.skeleton import Cursor


class Hypothesis(NamedTuple):
    ids: tuple[int, ...]
    cursor: Cursor | None
    log_probability: float = 0.0
    ended: bool = False


def _barred(hypotheses: list[Hypothesis], vocabulary: int) -> torch.Tensor:
    """Minus infinity for every token that would leave the skeleton."""
    barred = torch.full((len(hypotheses), vocabulary), -math.inf)
    allowed = [
        row * vocabulary + token
        for row, hypothesis in enumerate(hypotheses)
        if hypothesis.cursor and not hypothesis.ended
        for token in hypothesis.cursor.allowed()
    ]
    barred.view(-1)[allowed] = 0
    return barred


def search(
    network: Network,
    inputs: dict[str, torch.Tensor],
    cursors: Sequence[Cursor | None],
    beams: int,
    end: int,
    most_steps: int,
) -> list[list[Hypothesis]]:
    """For each input, the outputs that reached their end, the likeliest first."""
    device, rows = network.device, len(cursors)
    states = network.get_encoder()(**inputs).last_hidden_state.repeat_interleave(beams, 0)
    encoded = {
        "encoder_outputs": BaseModelOutput(last_hidden_state=states),
        "attention_mask": inputs["attention_mask"].repeat_interleave(beams, 0),
    }
    hypotheses = [
        Hypothesis((), cursor, -math.inf if beam else 0.0, ended=beam > 0)
        for cursor in cursors
        for beam in range(beams)
    ]
    tokens = torch.full((rows * beams, 1), network.config.decoder_start_token_id)
    cache = None
    for _ in range(most_steps):
        output = network(**encoded, decoder_input_ids=tokens.to(device), cache=cache, use_cache=True)
        cache, scores = output.cache, output.logits[:, -1].float().log_softmax(-1).cpu()
        vocabulary = scores.shape[1]
        if cursors[0]:
            scores += _barred(hypotheses, vocabulary)
        # An output that has ended keeps its place in the beam, at no further cost.
        ended = torch.tensor([hypothesis.ended for hypothesis in hypotheses])
        scores[ended] = -math.inf
        scores[ended, end] = 0
        scores += torch.tensor([hypothesis.log_probability for hypothesis in hypotheses])[:, None]
        best, choices = scores.view(rows, -1).topk(beams)
        parents = (choices // vocabulary + beams * torch.arange(rows)[:, None]).flatten()
        tokens = (choices % vocabulary).view(-1, 1)
        steps = zip(parents.tolist(), tokens.flatten().tolist(), best.flatten().tolist(), strict=True)
        hypotheses = [_extended(hypotheses[parent], token, score, end) for parent, token, score in steps]
        if all(hypothesis.ended for hypothesis in hypotheses):
            break
        if beams > 1:
            # All beams of an input attend to the same encoder states, so only the decoder's own move.
            cache.self_attention_cache.reorder_cache(parents.to(device))
    return [
        [h for h in hypotheses[start : start + beams] if h.ended and h.log_probability > -math.inf]
        for start in range(0, len(hypotheses), beams)
    ]


def _extended(hypothesis: Hypothesis, token: int, score: float, end: int) -> Hypothesis:
    if hypothesis.ended or score == -math.inf:
        return Hypothesis(hypothesis.ids, hypothesis.cursor, score, ended=True)
    cursor = hypothesis.cursor and hypothesis.cursor.after(token)
    return Hypothesis((*hypothesis.ids, token), cursor, score, ended=token == end)
