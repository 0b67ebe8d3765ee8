"""The systems that zabar is timed against. Time spent loading a peer is never counted against it."""

import multiprocessing
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import Bench, Row, cpu_seconds, run_command, speed
from zabar.corpus.readers import word_pairs
from zabar.files import atomic_write
from zabar.text.orthography import load_orthography


def in_bulk(bench: Bench, language: str) -> list[Row]:
    """The peers' speeds when they have many lines at once."""
    if language == "sk":
        import ogonki

        lines = bench.lines("pl", 300_000)
        ogonki.restore("zolw")
        return [
            speed(
                "ogonki on Polish, whole text", lines, cpu_seconds(lambda: ogonki.restore("\n".join(lines)))
            )
        ]
    if language == "ks":
        return _apart(_torch_peers, bench.lines("ks", 50_000))
    return []


def by_sentence(bench: Bench, language: str) -> list[Row]:
    if language != "sk":
        return []
    import ogonki

    lines = bench.lines("pl", 150_000)
    ogonki.restore("zolw")
    return [
        speed("ogonki on Polish, by sentence", lines, cpu_seconds(lambda: list(map(ogonki.restore, lines))))
    ]


def _apart(measure: Callable[[list[str]], list[Row]], lines: list[str]) -> list[Row]:
    """In a process of its own, so that torch leaves nothing behind to slow later sections."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, lines).result()


def _torch_peers(lines: list[str]) -> list[Row]:
    import torch

    torch.manual_seed(0)
    with torch.inference_mode():
        return [_kathe(lines), _byt5(lines)]


def _kathe(lines: Sequence[str]) -> Row:
    """The published tagger's shape, untrained, in batches of 32 lines of like length."""
    import torch
    from torch import nn

    length, width = 384, 256
    letters, positions, labels = nn.Embedding(256, width), nn.Embedding(length, width), nn.Linear(width, 4)
    layer = nn.TransformerEncoderLayer(width, nhead=4, dim_feedforward=1024, batch_first=True)
    encoder = nn.TransformerEncoder(layer, num_layers=4, enable_nested_tensor=False).eval()
    ordered = sorted((line[:length] for line in lines), key=len)

    def tag() -> None:
        for first in range(0, len(ordered), 32):
            rows = [torch.tensor([1 + ord(c) % 255 for c in line]) for line in ordered[first : first + 32]]
            ids = nn.utils.rnn.pad_sequence(rows, batch_first=True)
            states = letters(ids) + positions(torch.arange(ids.shape[1]))
            labels(encoder(states, src_key_padding_mask=ids == 0)).argmax(-1)

    return speed("the kathe recipe's transformer in torch", ordered, cpu_seconds(tag))


def _byt5(lines: Sequence[str]) -> Row:
    """ByT5-small's shape, untrained, writing one sentence at a time and only as many bytes as it read."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration

    shape = {
        "d_model": 1472,
        "d_ff": 3584,
        "d_kv": 64,
        "num_heads": 6,
        "num_layers": 12,
        "num_decoder_layers": 4,
    }
    config = T5Config(
        vocab_size=384,
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
        decoder_start_token_id=0,
        **shape,
    )
    model = T5ForConditionalGeneration(config).eval()
    sample = [line for line in lines if 60 <= len(line) <= 120][:2]

    def generate() -> None:
        for line in sample:
            ids = torch.tensor([[byte + 3 for byte in line.encode()]])
            model.generate(ids, do_sample=False, min_new_tokens=ids.shape[1], max_new_tokens=ids.shape[1])

    return speed("ByT5-small's shape, by sentence", sample, cpu_seconds(generate))


def lexicon_path(bench: Bench, language: str, split: str) -> Path:
    return bench.data / language / "dakshina" / "lexicons" / f"{language}.translit.sampled.{split}.tsv"


def phonetisaurus(bench: Bench, language: str, words: Sequence[str]) -> Row:
    """Its C++ decoder with a pair 6-gram of Dakshina's training lexicon, which is trained on first use."""
    from phonetisaurus import guess_environment

    environment = guess_environment()
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"  # its scripts need `python`
    model = bench.cache / f"phonetisaurus-{language}.fst"
    if not model.exists():
        pairs = word_pairs(lexicon_path(bench, language, "train"), load_orthography(language))
        lexicon = bench.file("pairs.tsv", [f"{pair.roman}\t{' '.join(pair.native)}" for pair in pairs])
        train = ["phonetisaurus-train", "--seq2_del", "--ngram_order", "6", "--lexicon", str(lexicon)]
        subprocess.run(
            train, cwd=bench.scratch, env=os.environ | environment, check=True, capture_output=True
        )
        bench.cache.mkdir(parents=True, exist_ok=True)
        with atomic_write(model) as file:
            file.write((bench.scratch / "train" / "model.fst").read_bytes())

    settings = [f"{name}={value}" for name, value in environment.items()]
    one, every = (
        run_command(
            "env", *settings, "phonetisaurus-g2pfst", f"--model={model}", f"--wordlist={path}"
        ).cpu_seconds
        for path in (bench.file("one.txt", words[:1]), bench.file("every.txt", words))
    )
    return Row("Phonetisaurus 6-gram", len(words) / (every - one), "words/s")
