"""New networks, for training from scratch."""

from collections.abc import Iterable

import torch
import transformers

from zabar.errors import InputError
from zabar.pretrained.hub import END, PADDING, Network, Tokenizer, character_tokenizer
from zabar.pretrained.settings import Seq2SeqSettings, TaggerSettings, TrainedSettings

_LAYERS = 4
_WORD_POSITIONS = 162


def _check_heads(settings: TrainedSettings) -> None:
    if settings.width % (2 * settings.heads):
        raise InputError(
            f"the width is {settings.width}: give a multiple of {2 * settings.heads}, for the heads"
        )


def character_encoder(settings: TaggerSettings, texts: Iterable[str]) -> tuple[Network, Tokenizer]:
    """Its positions are rotary, since a letter's marks depend on its neighbours and not on its place."""
    _check_heads(settings)
    tokenizer = character_tokenizer(texts)
    config = transformers.AutoConfig.for_model(
        "roformer",
        vocab_size=len(tokenizer),
        hidden_size=settings.width,
        embedding_size=settings.width,
        num_hidden_layers=settings.layers or _LAYERS,
        num_attention_heads=settings.heads,
        intermediate_size=settings.feed_forward,
        hidden_dropout_prob=settings.dropout,
        attention_probs_dropout_prob=settings.dropout,
        max_position_embeddings=2 * settings.window + 256,
        pad_token_id=PADDING,
    )
    return transformers.AutoModel.from_config(config), tokenizer  # type: ignore[no-untyped-call]


def sequence_network(
    settings: Seq2SeqSettings, texts: Iterable[str], whole_lines: bool
) -> tuple[Network, Tokenizer]:
    _check_heads(settings)
    layers = settings.layers or _LAYERS
    shared = {
        "d_model": settings.width,
        "pad_token_id": PADDING,
        "eos_token_id": END,
        "decoder_start_token_id": PADDING,
    }
    if settings.architecture == "byt5":
        tokenizer = transformers.ByT5Tokenizer(extra_ids=0)
        config = transformers.AutoConfig.for_model(
            "t5",
            vocab_size=len(tokenizer),
            num_layers=layers,
            num_decoder_layers=settings.decoder_layers or layers,
            num_heads=settings.heads,
            d_kv=settings.width // settings.heads,
            d_ff=settings.feed_forward,
            dropout_rate=settings.dropout,
            **shared,
        )
        network = transformers.AutoModelForSeq2SeqLM.from_config(config)  # type: ignore[no-untyped-call]
        _attend_to_neighbours(network)
        return network, tokenizer
    if settings.architecture != "characters":
        raise InputError(f"there is no architecture {settings.architecture!r}: choose characters or byt5")
    tokenizer = character_tokenizer(texts)
    config = transformers.AutoConfig.for_model(
        "bart",
        vocab_size=len(tokenizer),
        encoder_layers=layers,
        decoder_layers=settings.decoder_layers or layers,
        encoder_attention_heads=settings.heads,
        decoder_attention_heads=settings.heads,
        encoder_ffn_dim=settings.feed_forward,
        decoder_ffn_dim=settings.feed_forward,
        dropout=settings.dropout,
        activation_function="relu",
        init_std=0.5 / settings.width**0.5,
        max_position_embeddings=_WORD_POSITIONS + whole_lines * (4 * settings.window + 256),
        forced_eos_token_id=None,
        **shared,
    )
    # Fused attention only pays on inputs longer than a word.
    attention = "sdpa" if whole_lines else "eager"
    network = transformers.AutoModelForSeq2SeqLM.from_config(config, attn_implementation=attention)  # type: ignore[no-untyped-call]
    return network, tokenizer


@torch.no_grad()
def _attend_to_neighbours(network: Network) -> None:
    """T5 knows order only by its position biases. From flat ones, it takes very long to learn to copy."""
    network.shared.weight /= 2
    for stack, targets in ((network.encoder, (-1, -2, -3, 1)), (network.decoder, (-1, -2, -3, -4))):
        biases = stack.block[0].layer[0].SelfAttention.relative_attention_bias.weight
        buckets, heads = torch.arange(biases.shape[0]), torch.arange(biases.shape[1]) % len(targets)
        # An encoder gives the upper half of its buckets to later positions.
        earlier = len(buckets) // 2 if stack is network.encoder else len(buckets)
        offsets = torch.where(buckets < earlier, -buckets, buckets - earlier)
        slopes = torch.tensor([2, 1.5, 0.7, 0.7])[heads]
        biases.copy_(-(offsets[:, None] - torch.tensor(targets)[heads]).abs() * slopes)
