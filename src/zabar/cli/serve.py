"""`zabar serve`"""

import socket
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import click

from zabar.engine.model import Model
from zabar.errors import InputError, needs_extra
from zabar.loading import installed_models, load


def _load_models(languages: Sequence[str], folders: Sequence[Path]) -> dict[str, Model]:
    """Models by what requests call them. The user's own come first, under their folders' names."""
    installed = installed_models()
    codes = [code.strip().lower() for listed in languages for code in listed.split(",")] or list(installed)
    if unknown := [code for code in codes if code not in installed]:
        raise InputError(f"no model is installed for {unknown[0]!r}: use {', '.join(installed)}, or --model")
    own: dict[str, Model] = {}
    for folder in folders:
        lang = folder.resolve().name
        while lang in own or lang.lower() in installed:
            lang = f"my-{lang}"
        own[lang] = load(folder)
    return own | {code: load(code) for code in codes}


def _dictionary_files(given: Sequence[str], languages: Collection[str]) -> dict[str, Path]:
    files = {}
    for option in given:
        language, equals, file = option.partition("=")
        if equals and language.lower() in languages:
            files[language.lower()] = Path(file).expanduser().absolute()
        elif len(languages) == 1 and not (equals and language.isalpha()):
            files[next(iter(languages))] = Path(option).absolute()
        else:
            raise InputError(
                f"--dictionary {option} names no language that is served: "
                f"write LANG=FILE, where LANG is one of {', '.join(sorted(languages))}"
            )
    return files


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8731, show_default=True, help="0 takes any.")
@click.option("-l", "--lang", "languages", metavar="CODE", multiple=True, help="Only this one; repeatable.")
@click.option(
    "--model",
    "folders",
    type=click.Path(path_type=Path),
    metavar="DIR",
    multiple=True,
    help="Add a model folder, under the folder's name; repeatable.",
)
@click.option(
    "--dictionary",
    "dictionaries",
    metavar="LANG=FILE",
    multiple=True,
    help="Your own spellings for a language; repeatable. [default: LANG.txt in zabar's settings folder]",
)
@click.option("--open", "opens", is_flag=True, help="Open the editor in your browser.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Any but a loopback address lets other machines in, and turns dictionary writes off.",
)
@click.option(
    "--allow-host",
    "host_names",
    metavar="NAME",
    multiple=True,
    help="Also answer to this host name, as behind a proxy. Turns dictionary writes off; repeatable.",
)
def serve(
    port: int,
    languages: tuple[str, ...],
    folders: tuple[Path, ...],
    dictionaries: tuple[str, ...],
    opens: bool,
    host: str,
    host_names: tuple[str, ...],
) -> None:
    """Start the editor and the HTTP API."""
    with needs_extra("serve"):
        from zabar.server import Served, create_app, listening

    with listening.listen(host, port) as listener:
        public = bool(host_names) or not listening.is_loopback(listener)
        models = _load_models(languages, folders)
        codes = {model.orthography.code for model in models.values()}
        # A personal dictionary holds people's names, so strangers get only the files that were named.
        personal = {} if public else {code: Path(click.get_app_dir("zabar"), f"{code}.txt") for code in codes}
        files = personal | _dictionary_files(dictionaries, codes)
        served = {}
        for lang, model in models.items():
            code, name = model.orthography.code, model.orthography.name
            served[lang] = Served(model, name if lang == code else f"{name} ({lang})", files.get(code))
            served[lang].dictionary()  # a faulty file stops the start, not the first request
        own_names = (host, socket.gethostname(), *host_names) if public else ()
        app = create_app(served, public=public, host_names=own_names)

        address = listening.address_of(listener)
        click.echo(f"Editor:   {address}\nHTTP API: {address}docs")
        for code, file in sorted(files.items()):
            click.echo(f"Dictionary for {code}: {file}")
        if public:
            click.echo("Other machines can use this server, with no password. Dictionary writes are off.")
        click.echo("Press Ctrl+C to stop.")
        if opens:
            click.launch(address)
        with suppress(KeyboardInterrupt):
            listening.run(app, listener)
