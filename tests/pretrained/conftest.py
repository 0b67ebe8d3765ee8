"""Toy languages, and tiny networks that are built and trained here."""

import random

import pytest
import tokenizers
import torch
import transformers
from click.testing import CliRunner

import zabar
from zabar.cli import main
from zabar.pretrained import train
from zabar.training.recipe import Data, Recipe

# Only the word before tells "byť" from "byt", and "súd" from "sud".
PHRASES = ["chce byť", "má byt", "krajský súd", "plný sud", "žena", "deň", "kôň", "voda", "mäso", "a"]
LETTERS = dict(zip("bdklmnrs", "بدکلمنرس", strict=True))
SMALL = {"layers": 1, "width": 48, "heads": 4, "feed_forward": 96, "dropout": 0.0, "learning_rate": 5e-3}


def toy_sentences(count, seed):
    chance = random.Random(seed)
    return [" ".join(chance.sample(PHRASES, 3)) + "." for _ in range(count)]


def toy_pairs(count, seed):
    """Consonants carry over, and vowels are dropped."""
    chance = random.Random(seed)
    words = [chance.choices(list(LETTERS), k=chance.randint(2, 3)) for _ in range(count)]
    return [("a".join(word), "".join(map(LETTERS.get, word))) for word in words]


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """These networks are too small to share out."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def sentences():
    return toy_sentences(20, seed=1)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_lines(folder / "train.txt", toy_sentences(640, seed=0))
    write_lines(folder / "dev.txt", toy_sentences(20, seed=1))
    write_lines(folder / "train.pairs.tsv", map("\t".join, toy_pairs(640, seed=0)))
    write_lines(folder / "dev.pairs.tsv", map("\t".join, toy_pairs(40, seed=1)))
    return folder


@pytest.fixture(scope="session")
def recipe(data):
    def make(backend, language="sk", **settings):
        kind, ending = ("word_pairs", "pairs.tsv") if language == "ur" else ("text", "txt")
        return Recipe(
            data,
            language,
            backend=backend,
            data=(Data(kind, f"train.{ending}"),),
            dev=(f"dev.{ending}",),
            settings=SMALL | {"evaluations": 1} | settings,
        )

    return make


@pytest.fixture(scope="session")
def trained(recipe, tmp_path_factory):
    def folder_of(*arguments, **settings):
        folder = tmp_path_factory.mktemp("model")
        train(recipe(*arguments, **settings), folder)
        return folder

    return folder_of


@pytest.fixture(scope="session")
def masked_lm(tmp_path_factory):
    """A BERT of 32 positions that knows the toy language. "súd" is three tokens for it, and "sud" one."""
    words = sorted({word for phrase in PHRASES for word in phrase.split()} - {"súd"})
    letters = "abcdeghiklmnoprstuvyzáäčňôšťúýž"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *words, *letters]
    pieces = list(dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)]))
    backend = tokenizers.Tokenizer(
        tokenizers.models.WordPiece({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    backend.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    backend.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    backend.decoder = tokenizers.decoders.WordPiece()
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=48,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=96,
        max_position_embeddings=34,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        initializer_range=0.1,
    )
    network = transformers.BertForMaskedLM(config)
    optimizer = torch.optim.AdamW(network.parameters(), 3e-3)
    for step in range(400):
        batch = tokenizer(toy_sentences(32, seed=step + 2), padding=True, return_tensors="pt")
        ids = batch["input_ids"]
        hidden = (torch.rand(ids.shape) < 0.35) & (ids > 4)
        batch["input_ids"] = ids.masked_fill(hidden, tokenizer.mask_token_id)
        network(**batch, labels=ids.masked_fill(~hidden, -100)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    folder = tmp_path_factory.mktemp("bert")
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def character_tagger(trained):
    return trained("tagger", layers=2, window=48, epochs=8)


@pytest.fixture(scope="session")
def subword_tagger(trained, masked_lm):
    return trained("tagger", model=str(masked_lm), letter_layers=3, letter_width=32, vocabulary_hints=True)


@pytest.fixture(scope="session")
def byte_restorer(trained):
    return trained("seq2seq", architecture="byt5", layers=2, window=32, epochs=20, batch=16, warm_up=0.1)


@pytest.fixture(scope="session")
def untrained_restorer(trained):
    return trained("seq2seq", architecture="byt5", window=32, epochs=0.01)


@pytest.fixture(scope="session")
def transliterator(trained):
    return trained("seq2seq", "ur", epochs=15, beams=3)


@pytest.fixture(scope="session")
def restored():
    """The model's output for the text without its marks."""
    return lambda model, text: model(zabar.strip(text, model.orthography.code))


@pytest.fixture
def run():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke
