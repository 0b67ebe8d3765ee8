"""Puts the API, the editor and the API's docs together."""

import importlib
import mimetypes
from collections.abc import Collection, Mapping
from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from zabar.server.catalog import Served
from zabar.server.guard import Guard
from zabar.server.problems import answer_malformed, answer_refusal
from zabar.server.routes import VERSION, document_routes, server_routes, text_routes
from zabar.server.work import Workers

_STATIC = Path(__file__).with_name("static")
# Imported now, so that a missing package is reported like any other of the extra.
_SWAGGER = importlib.import_module("fastapi_swagger")

# Windows' registry often calls scripts text/plain, and a browser then refuses to run them.
mimetypes.add_type("text/javascript", ".js")


def create_app(
    models: Mapping[str, Served], *, public: bool = False, host_names: Collection[str] = ()
) -> FastAPI:
    """An ASGI app that serves `models`, each under the `lang` that is its key.

    A `public` app is one that other machines can reach: it writes to no dictionary, and answers to any
    address. Of names, it answers to localhost and `host_names` only.
    """
    app = FastAPI(
        title="zabar",
        version=VERSION,
        description="Puts back diacritics, and the script behind Roman text. Offsets count code points.",
        docs_url=None,
        redoc_url=None,
        exception_handlers={HTTPException: answer_refusal, RequestValidationError: answer_malformed},
        # OpenTelemetry would record queries and errors, which hold file names and text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, public=public, host_names=host_names)
    workers = Workers()
    app.include_router(text_routes(models, workers))
    app.include_router(document_routes(models, workers))
    app.include_router(server_routes(models, dictionary_writes=not public))

    @app.get("/", include_in_schema=False)
    async def editor() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")

    app.mount("/static/fonts", StaticFiles(packages=[("zabar", "fonts")]))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/swagger", StaticFiles(packages=[(_SWAGGER.__name__, "resources")]))
    return app
