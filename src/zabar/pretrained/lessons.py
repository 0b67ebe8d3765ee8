"""What each trained back end learns from a recipe's data, and by which loss."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from safetensors.torch import save_file

from zabar.corpus.readers import word_pairs
from zabar.engine.lattice import Backend
from zabar.errors import InputError
from zabar.pretrained import hub, scratch
from zabar.pretrained.batches import padded, token_inputs
from zabar.pretrained.lines import Window, as_input, read_text, select, windows
from zabar.pretrained.seq2seq import Rewriter, roman_key, sequence_backend
from zabar.pretrained.settings import Seq2SeqSettings, TaggerSettings
from zabar.pretrained.skeleton import writes_characters
from zabar.pretrained.tagger import HEAD, Encoded, Layout, Tagger, TaggerNetwork
from zabar.training.loop import best_device
from zabar.training.recipe import Recipe

T = TypeVar("T")

_UNSCORED = -100
_RAREST_LABEL = 1e-5


@dataclass
class Lesson(Generic[T]):
    network: torch.nn.Module
    examples: list[T]
    size: Callable[[T], Any]
    """Examples of like size share a batch, which saves padding."""
    loss: Callable[[list[T]], torch.Tensor]
    backend: Callable[[], Backend]
    """One on the network as it is now."""
    save: Callable[[Path], None]
    learning_rates: dict[torch.nn.Module, float]
    manifest_settings: dict[str, Any] = field(default_factory=dict)


def _weighted(items: list[T], weight: float, seed: int) -> list[T]:
    return items * int(weight) + random.Random(seed).sample(items, round(weight % 1 * len(items)))


def training_lines(recipe: Recipe) -> list[Window]:
    lines: list[Window] = []
    for data, path in recipe.files("text"):
        texts = _weighted(list(recipe.training_lines(path)), data.weight, recipe.seed)
        lines += read_text(recipe.orthography, "\n".join(texts))
    if not any(letter.marks for line in lines for letter in line.letters):
        raise InputError(
            f"the recipe has no marked {recipe.orthography.name} text to learn from: check --data"
        )
    return lines


def _word_pairs(recipe: Recipe) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for data, path in recipe.files("word_pairs"):
        read = [(roman_key(roman), native) for roman, native, _ in word_pairs(path, recipe.orthography)]
        pairs += _weighted(read, data.weight, recipe.seed)
    if not pairs:
        raise InputError("the recipe has no word pairs to learn from: check --data")
    return pairs


def _keep_first_layers(encoder: hub.Network, count: int) -> None:
    depth = encoder.config.num_hidden_layers
    stacks = [
        module
        for module in encoder.modules()
        if isinstance(module, torch.nn.ModuleList) and len(module) == depth
    ]
    if count > depth:
        raise InputError(f"the setting layers is {count}, but the encoder has {depth}: give that or fewer")
    for stack in stacks:
        del stack[count:]
    encoder.config.num_hidden_layers = count


def _encoder(settings: TaggerSettings, alphabet: list[str]) -> tuple[hub.Network, hub.Tokenizer]:
    if not settings.model:
        return scratch.character_encoder(settings, alphabet)
    encoder, tokenizer = hub.open_network(settings.model, "encoder")
    _set_dropout(encoder, settings.dropout)
    if settings.layers:
        _keep_first_layers(encoder, settings.layers)
    encoder.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)
    return encoder, tokenizer


def _set_dropout(network: torch.nn.Module, share: float) -> None:
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = share
        elif isinstance(getattr(module, "dropout", None), int | float):
            # BART's layers and T5's attention keep a number in place of a module.
            vars(module)["dropout"] = share


def tagger_lesson(
    recipe: Recipe, settings: TaggerSettings, lines: list[Window]
) -> Lesson[tuple[Encoded, list[int]]]:
    orthography = recipe.orthography
    learned = settings.learned(orthography)
    counts = Counter(letter for line in lines for letter in line.letters)
    # Sets of marks that are as rare as typing errors get no label, and are not scored.
    common = [letter for letter, count in counts.items() if count >= _RAREST_LABEL * counts.total()]
    labels = sorted({"", *(select(letter.marks, learned) for letter in common)})
    alphabet = sorted(set(as_input(orthography, common, learned)))
    layout = Layout(
        alphabet, labels, settings.letter_width, settings.letter_layers, settings.vocabulary_hints
    )
    encoder, tokenizer = _encoder(settings, alphabet)
    network = TaggerNetwork(encoder, layout).to(best_device())
    tagger = Tagger(orthography, network, tokenizer, layout, learned, settings.window, settings.none_bias)
    numbers = {
        letter: tagger.label_numbers.get(select(letter.marks, learned), _UNSCORED) for letter in counts
    }

    def loss(batch: list[tuple[Encoded, list[int]]]) -> torch.Tensor:
        logits = network([encoded for encoded, _ in batch])
        targets = padded([row for _, row in batch], _UNSCORED, logits.device)
        return torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), targets.flatten(), ignore_index=_UNSCORED
        )

    def save(folder: Path) -> None:
        hub.save_network(folder, encoder, tokenizer)
        save_file(network.head.state_dict(), folder / HEAD)

    parts = (part for line in lines for part in tagger.windows(line, margin=0))
    return Lesson(
        network,
        [(tagger.encode(part), [numbers[letter] for letter in part.letters]) for part in parts],
        lambda example: len(example[0].ids) // 4,
        loss,
        lambda: tagger,
        save,
        {
            encoder: settings.learning_rate,
            network.head: settings.head_learning_rate or settings.learning_rate,
        },
        {"layout": asdict(layout)},
    )


def _line_pairs(recipe: Recipe, settings: Seq2SeqSettings, lines: list[Window]) -> Iterator[tuple[str, str]]:
    orthography = recipe.orthography
    learned = settings.learned(orthography)
    for line in lines:
        for part in windows(line, settings.window):
            yield "".join(as_input(orthography, part.letters, learned)), orthography.spell(part.letters)


def sequence_lesson(
    recipe: Recipe, settings: Seq2SeqSettings, lines: list[Window]
) -> Lesson[tuple[list[int], list[int]]]:
    pairs = list(_line_pairs(recipe, settings, lines)) if lines else _word_pairs(recipe)
    if settings.model:
        network, tokenizer = hub.open_network(settings.model, "sequence-to-sequence model")
        _set_dropout(network, settings.dropout)
    else:
        network, tokenizer = scratch.sequence_network(settings, map("".join, pairs), whole_lines=bool(lines))
    network.to(best_device())
    rewriter = Rewriter(network, tokenizer, settings.beams)
    examples = [(rewriter.encode(source), rewriter.encode(target)) for source, target in pairs]

    def loss(batch: list[tuple[list[int], list[int]]]) -> torch.Tensor:
        sources, targets = zip(*batch, strict=True)
        inputs = token_inputs(sources, tokenizer.pad_token_id, network.device)
        mean: torch.Tensor = network(
            **inputs, labels=padded(targets, _UNSCORED, network.device), use_cache=False
        ).loss
        return mean

    return Lesson(
        network,
        [example for example in examples if max(map(len, example)) <= rewriter.most_tokens],
        lambda example: (len(example[0]), len(example[1]) // 3),
        loss,
        lambda: sequence_backend(recipe.orthography, rewriter, settings, writes_characters(tokenizer)),
        lambda folder: hub.save_network(folder, network, tokenizer),
        {network: settings.learning_rate},
    )
