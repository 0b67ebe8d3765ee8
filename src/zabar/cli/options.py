"""Options that several commands share, the model that they describe, and progress bars."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import click

from zabar.documents import FORMATS, DocumentOptions
from zabar.engine.folder import MANIFEST
from zabar.engine.model import Model
from zabar.engine.options import Options
from zabar.errors import InputError, ModelError, needs_extra
from zabar.loading import load
from zabar.text.orthography import Task, load_orthography

_Command = TypeVar("_Command", bound=Callable[..., Any])


def option_group(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """Several click options as one decorator."""

    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


language_options = option_group(
    click.option("-l", "--lang", "language", metavar="CODE", help="Language; `zabar models` lists them."),
    click.option("--model", metavar="DIR", help="A model folder, in place of -l."),
)
pretrained_options = option_group(
    click.option("--masked-lm", metavar="NAME", help="Let this masked language model choose, untrained."),
    click.option(
        "--vocabulary-only", is_flag=True, help="With --masked-lm: take candidates from its vocabulary alone."
    ),
    click.option(
        "--merge",
        type=click.Choice(["lexicon", "model", "known", "changed"]),
        help="How a tagger's marks and its lexicon's are merged.",
    ),
    click.option("--unconstrained", is_flag=True, help="Let a sequence-to-sequence model generate freely."),
)
model_options = option_group(language_options, pretrained_options)
word_options = option_group(
    click.option(
        "--dictionary",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Your own spellings, and words to leave alone.",
    ),
    click.option(
        "--min-confidence",
        type=float,
        metavar="P",
        help="Leave a word as typed when less sure than P (0 to 1).",
    ),
)
only_option = click.option("--only", metavar="MARKS", help="Only these marks, such as fatha,damma,kasra.")
restore_options = option_group(
    only_option,
    click.option("--none-bias", type=float, metavar="B", help="Above 0 marks less, below 0 more."),
)
transliterate_options = option_group(
    click.option("--keep-punctuation", is_flag=True, help="Keep . , ? ; as they are."),
    click.option("--native-digits", is_flag=True, help="Write digits in the target script."),
)
document_options = option_group(
    click.option("--format", metavar="NAME", help=f"{', '.join(FORMATS)}. [default: by the file's ending]"),
    click.option("--encoding", metavar="NAME", help="Of input that is not UTF-8. The output is UTF-8."),
    click.option("--column", "columns", metavar="NAME", multiple=True, help="A table's column; repeatable."),
    click.option("--field", "fields", metavar="NAME", multiple=True, help="A JSON Lines field; repeatable."),
)


def as_typed(argument: str) -> bytes:
    """An argument in UTF-8, also where the locale could not decode it."""
    return argument.encode("utf-8", "surrogateescape")


model_output = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The model folder to write.",
)


def document_settings(options: Mapping[str, Any]) -> DocumentOptions:
    """The values of `document_options`, as the functions in `zabar.documents` take them."""
    settings: Any = {name: options[name] for name in DocumentOptions.__annotations__ if options.get(name)}
    for names in settings.keys() & {"columns", "fields"}:
        settings[names] = [as_typed(name).decode(errors="replace") for name in settings[names]]
    return cast(DocumentOptions, settings)


def chosen_model(options: Mapping[str, Any]) -> str | Path:
    """The model folder or language code that `language_options` name."""
    language, folder = options.get("language"), options.get("model")
    if not folder:
        if not language:
            raise InputError("no language given: add -l CODE (`zabar models` lists them) or --model DIR")
        return str(language)
    if language and (code := load_orthography(folder).code) != language.lower():
        raise InputError(f"the model in {folder} is for {code!r}, not {language!r}: leave out -l")
    return Path(folder) if Path(folder).is_dir() else str(folder)


def _needs_pretrained(options: Mapping[str, Any]) -> bool:
    """An option of those back ends, or their checkpoint: its folder, or a language and `owner/name`."""
    if any(options.get(name) for name in ("masked_lm", "vocabulary_only", "merge", "unconstrained")):
        return True
    if not options.get("model"):
        return False
    path = Path(options["model"])
    # A mistyped folder should get an error, and not a request to the hub.
    is_name = options.get("language") and len(path.parts) == 2 and not path.parent.exists()
    return bool(is_name) or ((path / "config.json").is_file() and not (path / MANIFEST).exists())


def open_model(options: Mapping[str, Any], task: Task | None = None) -> Model:
    """The model that a command's options describe. Options that the command lacks keep their defaults."""
    if _needs_pretrained(options):
        with needs_extra("pretrained"):
            from zabar.pretrained import load_model

            model: Model = load_model(
                language=options.get("language"),
                model=options.get("model"),
                masked_lm=options.get("masked_lm"),
                vocabulary_only=bool(options.get("vocabulary_only")),
                merge=options.get("merge"),
                constrained=not options.get("unconstrained"),
            )
    else:
        model = load(chosen_model(options))
    if task and model.task != task:
        raise ModelError(f"the {model.orthography.name} model cannot {task}: use `zabar {model.task}`")
    return model.with_options(
        **{name: options[name] for name in Options.__annotations__ if options.get(name) is not None}
    )


@contextmanager
def progress(
    total: float | None, unit: str, description: str | None = None, *, shown: bool = True
) -> Iterator[Callable[[float], object]]:
    """Gives a function to call with each amount done. On a terminal, work that lasts shows a bar."""
    if not (shown and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, desc=description, unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update
