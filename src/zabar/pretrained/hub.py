"""Opens networks and tokenizers from a model hub or a folder, as data only."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import tokenizers
import torch
import transformers
from transformers.models.auto import modeling_auto
from transformers.utils import logging

from zabar.errors import ModelError

Kind = Literal["masked language model", "encoder", "sequence-to-sequence model"]
Network = Any
Tokenizer = Any
"""The classes of `transformers` are chosen at run time, and share no typed interface."""

NETWORK = "network"
"""The subfolder of a model folder that `transformers` itself can load."""

_MASKED_LMS = modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
_KINDS: dict[Kind, tuple[Any, Any, str]] = {
    "masked language model": (transformers.AutoModelForMaskedLM, _MASKED_LMS, "gerulata/slovakbert"),
    "encoder": (transformers.AutoModel, _MASKED_LMS, "gerulata/slovakbert"),
    "sequence-to-sequence model": (
        transformers.AutoModelForSeq2SeqLM,
        modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
        "google/byt5-small",
    ),
}
PADDING, END, UNKNOWN = range(3)
"""The ids of a character tokenizer's special tokens, which are also ByT5's."""


@contextmanager
def quietly() -> Iterator[None]:
    """Without the library's progress bars and load reports: what matters in them is checked here."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]


def _fetch(loader: Any, name: str, **options: Any) -> Any:
    try:
        with quietly():
            return loader.from_pretrained(name, trust_remote_code=False, **options)
    except ModuleNotFoundError:
        raise
    except Exception as error:  # The hub client, the tokenizers and the weight readers each have their own.
        if "trust_remote_code" in str(error):
            raise ModelError(
                f"the model {name!r} needs code from its repository, which zabar never runs: choose another"
            ) from error
        if Path(name).is_dir():
            cause = str(error).strip().partition("\n")[0].partition(". ")[0][:160]
            raise ModelError(f"cannot load the model in {name} ({cause}): save it again") from error
        raise ModelError(
            f"cannot get the model {name!r}: check its name and your connection, or give its folder"
        ) from error


def open_network(name: str, kind: Kind) -> tuple[Network, Tokenizer]:
    """A network in evaluation mode and its tokenizer."""
    loader, model_types, example = _KINDS[kind]
    wrong_kind = ModelError(f"{name!r} is no {kind}: give one, such as {example}")
    config = _fetch(transformers.AutoConfig, name)
    generates = kind == "sequence-to-sequence model"
    if config.model_type not in model_types or bool(config.is_encoder_decoder) != generates:
        raise wrong_kind
    # A configuration may name an attention kernel on the hub, which is code too.
    config._attn_implementation = None
    tokenizer = _fetch(transformers.AutoTokenizer, name)
    network, report = _fetch(loader, name, config=config, dtype=torch.float32, output_loading_info=True)
    # Missing weights would be drawn at random. Only the sentence pooler, which is never used, may be.
    if any("pooler" not in key for key in report["missing_keys"]):
        raise wrong_kind
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1 or not (generates or tokenizer.is_fast):
        raise ModelError(f"the model {name!r} has no usable tokenizer: save one with a tokenizer.json in it")
    return network.eval(), tokenizer


def save_network(folder: Path, network: Network, tokenizer: Tokenizer) -> None:
    with quietly():
        network.save_pretrained(folder / NETWORK)
        tokenizer.save_pretrained(folder / NETWORK)


def most_tokens(network: Network, tokenizer: Tokenizer) -> int:
    """The longest input, as a multiple of eight so that padding cannot overrun it."""
    # RoBERTa's first two positions are never used.
    positions = getattr(network.config, "max_position_embeddings", 1 << 20) - 2
    return int(min(tokenizer.model_max_length, positions)) // 8 * 8


def character_tokenizer(texts: Iterable[str]) -> Tokenizer:
    """One token for each character of `texts`, and an end token after every input."""
    pieces = ["<pad>", "</s>", "<unk>", *sorted(set().union(*texts))]
    backend = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({piece: number for number, piece in enumerate(pieces)}, pieces[UNKNOWN])
    )
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Split(tokenizers.Regex("."), "isolated")
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        "$A </s>", special_tokens=[(pieces[END], END)]
    )
    backend.decoder = tokenizers.decoders.Fuse()
    return transformers.PreTrainedTokenizerFast(  # type: ignore[no-untyped-call]
        tokenizer_object=backend, pad_token=pieces[PADDING], eos_token=pieces[END], unk_token=pieces[UNKNOWN]
    )
