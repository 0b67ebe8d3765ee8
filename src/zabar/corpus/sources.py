"""Brings a corpus's sources within reach: paths, folders, patterns, URLs and `hf://datasets/…`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from zabar.batch.finding import find_files, is_hidden
from zabar.corpus.output import check_destination, scratch_beside
from zabar.errors import InputError, ZabarError, needs_extra

_STALL_SECONDS = 60


def _download(url: str, folder: Path, wanted: Callable[[Path], bool], progress: bool) -> list[Path]:
    with needs_extra("train"):
        import aiohttp
        import fsspec.callbacks

    if urlsplit(url).scheme in ("http", "https"):
        # aiohttp would otherwise give up on any download after five minutes, and ignore proxies.
        timeout = aiohttp.ClientTimeout(sock_connect=_STALL_SECONDS, sock_read=_STALL_SECONDS)
        system = fsspec.filesystem("http", client_kwargs={"timeout": timeout, "trust_env": True})
        names = {url: Path(PurePosixPath(unquote(urlsplit(url).path)).name or "download")}
    else:
        system, root = fsspec.url_to_fs(url)
        if system.isdir(root):
            below = {file: Path(file.removeprefix(root).lstrip("/")) for file in sorted(system.find(root))}
            names = {file: name for file, name in below.items() if wanted(name) and not is_hidden(name)}
        else:
            files = sorted(system.glob(root)) if "*" in root else [root]
            names = {file: Path(PurePosixPath(file).name) for file in files}
    if not names:
        raise FileNotFoundError(url)
    paths = []
    for number, (file, name) in enumerate(names.items()):
        # Only the last part of a remote name is used, so that none can lead out of the folder.
        paths.append(folder / str(number) / name.name)
        paths[-1].parent.mkdir(parents=True)
        style = {"desc": name.name, "unit": "B", "unit_scale": True, "disable": None if progress else True}
        with fsspec.callbacks.TqdmCallback(style) as callback:
            system.get_file(file, str(paths[-1]), callback=callback)
    return paths


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@contextmanager
def local_files(
    sources: Iterable[str], wanted: Callable[[Path], bool], kinds: str, folder: Path, progress: bool = False
) -> Iterator[list[Path]]:
    """The files of all sources, for a corpus in `folder`. Downloads are deleted when the block ends."""
    check_destination(folder)
    with scratch_beside(folder) as downloads:
        paths: list[Path] = []
        for number, source in enumerate(sources):
            if "://" not in source:
                paths += find_files(source, wanted, kinds).values()
                continue
            try:
                paths += _download(source, downloads / str(number), wanted, progress)
            except ZabarError:
                raise
            except FileNotFoundError as error:
                raise InputError(f"{_without_secrets(source)} has no {kinds}: check the address") from error
            except Exception as error:  # each protocol's library has errors of its own
                status = getattr(error, "status", None)
                cause = f"HTTP {status}" if status else " ".join(str(error).split()) or type(error).__name__
                raise InputError(f"cannot fetch {_without_secrets(source)}: {cause}") from error
        yield list(dict.fromkeys(paths))
