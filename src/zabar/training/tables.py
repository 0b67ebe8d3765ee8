"""Large embedding tables: quick to train on a CPU, and a byte a weight once exported."""

import io
import warnings
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

# Fewer levels than a byte holds cost no accuracy, and compress to half the size.
_LEVELS = 31


class Table(nn.Module):
    """Sums the rows named along the last dimension."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(rows, width))
        self.step = 0.0

    def forward(self, rows: Tensor) -> Tensor:
        if self.step:
            # ONNX Runtime sums fastest by a matrix product, and gathers single numbers its own way.
            rows = rows.permute(rows.dim() - 1, *range(rows.dim() - 1))
            if self.weight.shape[1] == 1:
                found = self.weight[:, 0].gather(0, rows.flatten()).reshape_as(rows)[..., None]
            else:
                found = functional.embedding(rows, self.weight)
            summed = torch.ones(1, int(rows.shape[0])) @ found.float().flatten(1)
            return summed.reshape(found.shape[1:]) * self.step
        used, places = torch.unique(rows.reshape(-1, rows.shape[-1]), return_inverse=True)
        summed = functional.embedding_bag(
            places, functional.embedding(used, self.weight, sparse=True), mode="sum"
        )
        return summed.reshape(*rows.shape[:-1], -1)

    def quantize(self) -> None:
        sizes = self.weight.detach().abs().flatten()
        sizes = sizes[sizes > 0]
        self.step = (
            float(sizes.kthvalue(max(1, int(0.995 * len(sizes)))).values) / _LEVELS if len(sizes) else 1.0
        )
        levels = (self.weight.detach() / self.step).round().clamp(-127, 127).to(torch.int8)
        self.weight = nn.Parameter(levels, requires_grad=False)


class RowAdagrad(torch.optim.Optimizer):
    """Adagrad with one accumulator a row, which touches only the rows that a batch used."""

    def __init__(self, tables: Sequence[Tensor], lr: float, damping: float) -> None:
        super().__init__(tables, {"lr": lr, "damping": damping})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for table in (table for table in group["params"] if table.grad is not None):
                if not (state := self.state[table]):
                    state["squares"] = table.new_full((len(table), 1), group["damping"] ** 2)
                rows, values = table.grad._indices()[0], table.grad._values()
                state["squares"].index_add_(0, rows, values.square().mean(1, keepdim=True))
                table.index_add_(0, rows, values * state["squares"][rows].rsqrt() * -group["lr"])


def optimizers(
    network: nn.Module, dense_rate: float, table_rate: float, damping: float
) -> list[torch.optim.Optimizer]:
    """A row's gradients count for little while they are below `damping`, so rare rows stay near zero."""
    tables = [module.weight for module in network.modules() if isinstance(module, Table)]
    dense = [weight for weight in network.parameters() if all(weight is not table for table in tables)]
    adam = torch.optim.AdamW(dense, dense_rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    return [adam, RowAdagrad(tables, table_rate, damping)]


def export(network: nn.Module, inputs: Mapping[str, tuple[Tensor, int]], outputs: Sequence[str]) -> bytes:
    """The network as ONNX. Each input is an example, and how many of its first dimensions may vary."""
    network.cpu().eval()
    for module in network.modules():
        if isinstance(module, Table):
            module.quantize()
    # Half precision costs no accuracy either, and its zero bits compress.
    for weights in network.parameters():
        if weights.is_floating_point():
            weights.data = weights.data.half().float()
    axes = {name: {axis: f"{name}_{axis}" for axis in range(free)} for name, (_, free) in inputs.items()}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The newer exporter unrolls an LSTM to the example's length.
        torch.onnx.export(
            network,
            tuple(example for example, _ in inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
