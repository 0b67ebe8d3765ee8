"""Batches for inference whose shape depends on no other input, and padding."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")

_MOST_ROWS = 64
# Multiplications in one batch. A lone input costs as much as a full batch, so a CPU gets small ones.
_CPU_WORK, _GPU_WORK = 1 << 30, 1 << 42


def padded(rows: Sequence[Sequence[int]], filler: int, device: torch.device, width: int = 0) -> torch.Tensor:
    width = width or max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=device)


def token_inputs(
    rows: Sequence[Sequence[int]], padding: int | None, device: torch.device, width: int = 0
) -> dict[str, torch.Tensor]:
    return {
        "input_ids": padded(rows, padding or 0, device, width),
        "attention_mask": padded([[1] * len(row) for row in rows], 0, device, width),
    }


def padded_length(length: int) -> int:
    """The next multiple of eight; for long inputs, of a larger step, so that batches fill up."""
    step = max(8, 1 << max(0, length.bit_length() - 3))
    return -(-length // step) * step


def work_per_batch(network: torch.nn.Module) -> int:
    """How many tokens the network should read at once."""
    size = sum(p.numel() for name, p in network.named_parameters() if "embed" not in name)
    return (_CPU_WORK if next(network.parameters()).device.type == "cpu" else _GPU_WORK) // size


def in_fixed_batches(
    items: Sequence[T],
    shape_of: Callable[[T], tuple[int, ...]],
    work: int,
    run: Callable[[list[T], tuple[int, ...]], Sequence[R]],
) -> list[R]:
    """One result for each item. `run` gets items of one shape, whose first number is their length in tokens.

    Matrix products round differently in different shapes. A batch is therefore always filled to the same
    number of rows, so that a text gets the same result alone as among others.
    """
    groups: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        groups[shape_of(item)].append(index)
    results: dict[int, R] = {}
    for shape, indices in groups.items():
        rows = min(max(work // shape[0], 1), _MOST_ROWS)
        for start in range(0, len(indices), rows):
            chosen = indices[start : start + rows]
            batch = [items[index] for index in chosen] + [items[chosen[0]]] * (rows - len(chosen))
            with torch.inference_mode():
                results.update(zip(chosen, run(batch, shape), strict=False))
    return [results[index] for index in range(len(items))]
