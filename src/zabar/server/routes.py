"""The endpoints of the HTTP API."""

from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from pathlib import PurePath
from typing import Annotated, Any
from urllib.parse import quote

import regex
from fastapi import APIRouter, Query, Request, Response

from zabar.documents import DocumentOptions, convert_bytes
from zabar.errors import ZabarError
from zabar.files import COMPRESSIONS
from zabar.server import schemas
from zabar.server.catalog import Served, find
from zabar.server.problems import Refusal
from zabar.server.work import Workers, is_short, results_as_json
from zabar.text.orthography import Task

DOCUMENT_PATH = "/v1/document"
VERSION = version("zabar")

_BYTES = "application/octet-stream"
_FILE = {"content": {_BYTES: {"schema": {"type": "string", "format": "binary"}}}}
_MOST_LINES_NAMED = 10
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": description}
    for status, description in {
        400: "The body cannot be read.",
        403: "Another web site sent this, or dictionary writes are off.",
        409: "The user's dictionary file cannot be read or written.",
        413: "The body is over the limit that `GET /v1/models` gives.",
        422: "A field is malformed.",
    }.items()
}


def _plain_name(name: str) -> str:
    """The last part of a file's name, without characters that steer a terminal or the direction of text."""
    return regex.sub(r"[\p{Cc}\p{Bidi_Control}]", "", regex.split(r"[/\\]", name)[-1]) or "document"


def _attachment(name: str) -> str:
    path = PurePath(name)
    return f"attachment; filename*=UTF-8''{quote(f'{path.stem}-zabar{path.suffix}', safe='')}"


def text_routes(models: Mapping[str, Served], workers: Workers) -> APIRouter:
    router = APIRouter(tags=["text"], responses=_REFUSALS)

    async def results(task: Task, options: schemas.TextOptions, texts: list[str], request: Request) -> bytes:
        configured = partial(find(models, options.lang, task).configured, options)
        if is_short(texts):
            return await workers.in_thread(lambda: results_as_json(configured(), texts, options.words))
        job = partial(results_as_json, await workers.in_thread(configured), texts, options.words)
        return await workers.in_process(job, workers.long_texts, request)

    def one(result: bytes) -> Response:
        return Response(result, media_type="application/json")

    def many(results: bytes) -> Response:
        return one(b'{"results":[%b]}' % results)

    @router.post("/v1/restore", response_model=schemas.Result)
    async def restore(body: schemas.RestoreRequest, request: Request) -> Response:
        """Add the diacritics that the text lacks, and change nothing else."""
        return one(await results("restore", body, [body.text], request))

    @router.post("/v1/restore/batch", response_model=schemas.BatchResult)
    async def restore_batch(body: schemas.RestoreBatch, request: Request) -> Response:
        """Restore many texts. Each gets the result that it would get alone."""
        return many(await results("restore", body, body.texts, request))

    @router.post("/v1/transliterate", response_model=schemas.Result)
    async def transliterate(body: schemas.TransliterateRequest, request: Request) -> Response:
        """Write the Roman words of the text in the language's own script."""
        return one(await results("transliterate", body, [body.text], request))

    @router.post("/v1/transliterate/batch", response_model=schemas.BatchResult)
    async def transliterate_batch(body: schemas.TransliterateBatch, request: Request) -> Response:
        """Transliterate many texts. Each gets the result that it would get alone."""
        return many(await results("transliterate", body, body.texts, request))

    return router


def document_routes(models: Mapping[str, Served], workers: Workers) -> APIRouter:
    router = APIRouter(tags=["documents"], responses=_REFUSALS)

    @router.post(
        DOCUMENT_PATH,
        response_class=Response,
        responses={200: _FILE | {"description": "The fixed file."}},
        openapi_extra={"requestBody": _FILE},
    )
    async def document(query: Annotated[schemas.DocumentQuery, Query()], request: Request) -> Response:
        """Restore or transliterate the prose of a file, which is the whole body. Every other byte stays.

        The header `Zabar-Skipped` counts the records that were passed through as they are, and
        `Zabar-Skipped-Lines` gives the lines of the first ten.
        """
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise Refusal(422, "body: send the file itself, not a form: curl --data-binary @FILE", "body")
        name = _plain_name(query.name)
        if PurePath(name).suffix.lower() in COMPRESSIONS:  # unpacked, it could be far over the limit
            raise Refusal(422, f"{name} is compressed: unpack it first, or use the zabar command", "name")
        model = await workers.in_thread(partial(find(models, query.lang).configured, query))
        options = DocumentOptions(
            format=query.format, encoding=query.encoding, columns=query.column, fields=query.field
        )
        try:
            async with workers.uploads:
                job = partial(convert_bytes, model, await request.body(), name, **options)
                fixed, report = await workers.in_process(job, workers.documents, request)
        except ZabarError as error:
            raise Refusal(422, str(error), "body") from error
        except UnicodeError as error:
            raise Refusal(
                422, f"{name} is not in that encoding: try another --encoding", "encoding"
            ) from error
        headers = {"Content-Disposition": _attachment(name), "Zabar-Skipped": str(report.skipped_count)}
        if lines := [str(skipped.line) for skipped in report.skipped[:_MOST_LINES_NAMED]]:
            headers["Zabar-Skipped-Lines"] = ", ".join(lines)
        # Never the file's own type: a browser must not run an uploaded page as one of ours.
        return Response(fixed, media_type=_BYTES, headers=headers)

    return router


def server_routes(models: Mapping[str, Served], dictionary_writes: bool) -> APIRouter:
    router = APIRouter(tags=["server"])

    @router.get("/v1/models", summary="Models")
    async def list_models() -> schemas.Models:
        """The models that are served, and this server's limits."""
        listed = [served.describe(lang) for lang, served in models.items()]
        return schemas.Models(models=listed, dictionary_writes=dictionary_writes, limits=schemas.Limits())

    @router.put("/v1/dictionary", responses=_REFUSALS)
    def save_spelling(entry: schemas.Entry) -> schemas.SavedEntry:
        """Put a spelling in the user's dictionary file, or remove one."""
        if not dictionary_writes:
            raise Refusal(
                403, "other machines can reach this server, so writes are off: edit the file itself"
            )
        return schemas.SavedEntry(previous=find(models, entry.lang).save(entry.typed, entry.spelling))

    @router.get("/health")
    async def health() -> schemas.Health:
        """Answers once the models are loaded."""
        return schemas.Health(version=VERSION)

    return router
