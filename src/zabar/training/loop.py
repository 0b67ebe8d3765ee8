"""The one training loop: seeded, resumable, and on the best device there is."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import torch

from zabar.files import atomic_write

Progress = Callable[[Sequence[int], str], Iterable[int]]
"""Wraps the steps that are left, given a label for them. A command shows a bar with it."""

_SECONDS_BETWEEN_CHECKPOINTS = 60


def no_progress(steps: Sequence[int], label: str) -> Iterable[int]:
    return steps


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def bf16_is_faster(device: torch.device) -> bool:
    """Only where the hardware has instructions for it; emulated, it is several times slower."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def warm_cosine(step: int, steps: int, warm_up: float) -> float:
    """The share of the peak learning rate."""
    return min(1.0, (step + 1) / max(1.0, warm_up * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def fit(
    network: torch.nn.Module,
    optimizers: Sequence[torch.optim.Optimizer],
    loss_at: Callable[[int], torch.Tensor],
    steps: int,
    checkpoint: Path,
    *,
    seed: int = 0,
    warm_up: float = 0.03,
    clip: float = 1.0,
    dev_error: Callable[[], float] | None = None,
    dev_every: int = 0,
    progress: Progress = no_progress,
) -> None:
    """Train `network`, already on its device, and leave it in evaluation mode.

    `loss_at(step)` must choose its batch by the step alone, so that a resumed run equals an unbroken one.
    With `dev_error`, the weights that had the lowest are the ones left in the network.
    """
    device = next(network.parameters()).device
    peaks = [group["lr"] for optimizer in optimizers for group in optimizer.param_groups]
    state: dict[str, Any] = {"step": 0, "best_error": math.inf, "best": None}
    if checkpoint.is_file():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(state.pop("network"))
        for optimizer, saved in zip(optimizers, state.pop("optimizers"), strict=True):
            optimizer.load_state_dict(saved)
    # Tiny gradients would otherwise put a CPU on its slow path.
    torch.set_flush_denormal(True)
    saved_at = time.monotonic()
    network.train()
    for step in progress(range(state["step"], steps), checkpoint.stem):
        torch.manual_seed(seed * 1_000_003 + step)
        for group, peak in zip((g for o in optimizers for g in o.param_groups), peaks, strict=True):
            group["lr"] = peak * warm_cosine(step, steps, warm_up)
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16_is_faster(device)):
            loss = loss_at(step)
        torch.autograd.backward(loss)
        dense = [p for p in network.parameters() if p.grad is not None and not p.grad.is_sparse]
        torch.nn.utils.clip_grad_norm_(dense, clip)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        state["step"] = step + 1
        last = step + 1 == steps
        if dev_error and (last or (dev_every and (step + 1) % dev_every == 0)):
            network.eval()
            if (error := dev_error()) < state["best_error"]:
                weights = {name: value.detach().cpu().clone() for name, value in network.state_dict().items()}
                state |= {"best_error": error, "best": weights}
            network.train()
        if last or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            current = {"network": network.state_dict(), "optimizers": [o.state_dict() for o in optimizers]}
            with atomic_write(checkpoint) as file:
                torch.save(state | current, file)
            saved_at = time.monotonic()
    torch.set_flush_denormal(False)
    if state["best"] is not None:
        network.load_state_dict(state["best"])
    network.eval()
