"""Opens trained folders, published checkpoints and masked language models as zabar models."""

import hashlib
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from zabar.engine.backend import Engine
from zabar.engine.folder import MANIFEST, Manifest, open_folder
from zabar.engine.lattice import Backend
from zabar.engine.model import Model
from zabar.errors import InputError, ModelError
from zabar.loading import installed_models, load
from zabar.pretrained.hub import NETWORK, open_network
from zabar.pretrained.masked_lm import Candidates, MaskedLM, MaskedScorer
from zabar.pretrained.merge import LEXICON, Merged, NeighbourLexicon
from zabar.pretrained.seq2seq import Rewriter, sequence_backend
from zabar.pretrained.settings import MaskedLMSettings, Seq2SeqSettings, TaggerSettings, TrainedSettings
from zabar.pretrained.tagger import HEAD, Layout, Tagger, TaggerNetwork
from zabar.pretrained.vocabulary import Vocabulary
from zabar.text.orthography import Orthography, load_orthography
from zabar.training.loop import best_device, bf16_is_faster

BACKENDS = ("masked-lm", "tagger", "seq2seq")


def open_backend(
    folder: Path,
    manifest: Manifest,
    orthography: Orthography,
    merge: str | None = None,
    constrained: bool = True,
) -> Backend:
    """The back end of a model folder whose files have been checked."""
    values = dict(manifest.settings)
    settings: TrainedSettings
    backend: Backend
    if manifest.backend == "masked-lm":
        return _merged(masked_lm_backend(orthography, MaskedLMSettings(**values)), merge)
    if manifest.backend == "tagger":
        layout = Layout(**values.pop("layout"))
        settings = TaggerSettings(**values)
        backend = _open_tagger(folder, orthography, layout, settings)
    elif manifest.backend == "seq2seq":
        settings = Seq2SeqSettings(**values)
        backend = _open_sequence(str(folder / NETWORK), orthography, settings, constrained)
    else:
        raise ModelError(
            f"the model in {folder} has the unknown back end {manifest.backend!r}: upgrade zabar"
        )
    if LEXICON not in manifest.files:
        return _merged(backend, merge)
    lexicon = NeighbourLexicon.open(orthography, settings.learned(orthography), folder)
    return Merged(backend, lexicon, merge or settings.merge)


def _open_tagger(folder: Path, orthography: Orthography, layout: Layout, settings: TaggerSettings) -> Tagger:
    encoder, tokenizer = open_network(str(folder / NETWORK), "encoder")
    network = TaggerNetwork(encoder, layout)
    network.head.load_state_dict(load_file(folder / HEAD))
    network.to(best_device()).eval()
    learned = settings.learned(orthography)
    return Tagger(orthography, network, tokenizer, layout, learned, settings.window, settings.none_bias)


def _open_sequence(
    name: str, orthography: Orthography, settings: Seq2SeqSettings, constrained: bool
) -> Backend:
    network, tokenizer = open_network(name, "sequence-to-sequence model")
    rewriter = Rewriter(network.to(best_device()), tokenizer, settings.beams)
    return sequence_backend(orthography, rewriter, settings, constrained)


def _lexicon_of(model: str | Path) -> Candidates:
    """The attested forms that one of zabar's own models has for a word, each with a weight."""
    engine = load(model).backend
    if not isinstance(engine, Engine):
        raise ModelError(f"the model {str(model)!r} has no lexicon to propose from: give one of zabar's own")

    @lru_cache(1 << 16)
    def forms(word: str) -> dict[str, float]:
        # The order also reflects sources whose counts are not given.
        return {
            form: (count + 1) / 2**rank
            for rank, (form, count) in enumerate(engine.proposer.attested(word).items())
        }

    return forms


def _installed_lexicon(orthography: Orthography, cure: str) -> Candidates:
    if orthography.code not in installed_models():
        raise ModelError(f"zabar has no {orthography.name} lexicon: {cure}")
    return _lexicon_of(orthography.code)


def _merged(backend: Backend, mode: str | None, lexicon: Candidates | None = None) -> Backend:
    """For a back end that has no lexicon of its own."""
    if mode is None:
        return backend
    if backend.orthography.task != "restore":
        raise InputError("--merge is for models that add marks: leave it out")
    forms = lexicon or _installed_lexicon(backend.orthography, "leave out --merge")
    return Merged(backend, lambda left, word: next(iter(forms(word)), None), mode)


def masked_lm_backend(
    orthography: Orthography, settings: MaskedLMSettings, lexicon: Candidates | None = None
) -> Backend:
    if orthography.task != "restore":
        raise InputError(
            f"a masked language model only adds marks, and cannot write {orthography.name}: leave it out"
        )
    if not settings.vocabulary_only:
        lexicon = lexicon or _installed_lexicon(orthography, "add --vocabulary-only")
    network, tokenizer = open_network(settings.model, "masked language model")
    device = best_device()
    precision = torch.bfloat16 if bf16_is_faster(device) else torch.float32
    scorer = MaskedScorer(network.to(device, precision), tokenizer)
    if lexicon and not settings.vocabulary_only:
        return MaskedLM(orthography, scorer, lexicon, "lexicon", settings.passes)
    return MaskedLM(orthography, scorer, Vocabulary(orthography, tokenizer).forms, "network", settings.passes)


def load_model(
    language: str | None = None,
    model: str | Path | None = None,
    *,
    masked_lm: str | Path | None = None,
    vocabulary_only: bool = False,
    merge: str | None = None,
    constrained: bool = True,
) -> Model:
    """A model with the options that `zabar.load` lacks. docs/published-systems.md explains each.

    `model` is a folder that zabar wrote, or the name or folder of a sequence-to-sequence checkpoint.
    """
    if vocabulary_only and not masked_lm:
        raise InputError("--vocabulary-only needs a model to take the vocabulary from: add --masked-lm NAME")
    ours = model is not None and Path(model, MANIFEST).is_file()
    if not (language or ours):
        raise InputError("no language given: add -l CODE (`zabar models` lists them)")
    if masked_lm and model and not ours:
        raise InputError(
            f"--masked-lm takes its candidates from one of zabar's models, not {str(model)!r}: use -l alone"
        )
    manifest, orthography = (
        open_folder(Path(model)) if model and ours else (None, load_orthography(language or ""))
    )
    if ours and language and language.lower() != orthography.code:
        raise InputError(f"the model in {model} is for {orthography.code!r}, not {language!r}: leave out -l")
    published = model is not None and not ours
    generates = not masked_lm and (published or (manifest is not None and manifest.backend == "seq2seq"))
    if not constrained and not (generates and orthography.task == "restore"):
        raise InputError("--unconstrained is for sequence-to-sequence models that add marks: leave it out")

    if masked_lm:
        lexicon = _lexicon_of(Path(model)) if model else None
        settings = MaskedLMSettings(str(masked_lm), vocabulary_only)
        backend = _merged(masked_lm_backend(orthography, settings, lexicon), merge, lexicon)
    elif published:
        backend = _merged(_open_sequence(str(model), orthography, Seq2SeqSettings(), constrained), merge)
    elif model and manifest and manifest.backend != "engine":
        backend = open_backend(Path(model), manifest, orthography, merge, constrained)
    else:
        source = Path(model) if model else orthography.code
        backend = _merged(load(source).backend, merge, _lexicon_of(source))

    names = [
        str(Path(name).resolve() if Path(name).exists() else name) if name else None
        for name in (language, model, masked_lm)
    ]
    options = {
        "masked_lm": names[2],
        "vocabulary_only": vocabulary_only,
        "merge": merge,
        "constrained": constrained,
    }
    described = repr((names, options, manifest and manifest.fingerprint))
    fingerprint = hashlib.sha256(described.encode()).hexdigest()[:16]
    calibration = manifest.calibration if manifest and not masked_lm else {}
    reopen = partial(_load_once, fingerprint, *names[:2], **options)
    return Model(backend, calibration, fingerprint=fingerprint, reopen=reopen)


@lru_cache(2)
def _load_once(fingerprint: str, language: str | None, model: str | None, **options: Any) -> Model:
    loaded = load_model(language, model, **options)
    if loaded.fingerprint != fingerprint:
        raise ModelError(f"the model {model!r} differs from the one that was pickled: use the same one")
    return loaded
