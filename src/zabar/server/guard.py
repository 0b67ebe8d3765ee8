"""What every request passes first: who may ask, how much they may send, and what stays out of the log."""

import logging
import traceback
from collections.abc import Collection
from ipaddress import ip_address

import regex
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zabar.server.problems import Refusal, problem_response
from zabar.server.routes import DOCUMENT_PATH
from zabar.server.schemas import LARGEST_DOCUMENT, LARGEST_JSON

_HOST = regex.compile(r"(?|\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]+)?", regex.ASCII)
_PAGES = ("/", "/docs")
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        b"form-action 'none'; frame-ancestors 'none'",
    ),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    # So that the page and its scripts are of one version after an upgrade.
    (b"cache-control", b"no-cache"),
]


class Guard:
    def __init__(self, app: ASGIApp, public: bool, host_names: Collection[str]) -> None:
        self._app, self._public = app, public
        self._host_names = {"localhost", *map(str.lower, host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, message["headers"] = True, [*message["headers"], *_HEADERS]
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._check_sender(scope, headers)
            return await self._app(scope, _limited(scope, headers, receive), send_with_headers)
        except Refusal as refusal:
            response = problem_response(refusal.status_code, refusal.detail, refusal.field)
        except ClientDisconnect:
            return None
        except Exception as error:
            # The error's own message is left out, since it may quote the user's text.
            stack = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("%s in\n%s", type(error).__name__, stack)
            response = problem_response(500, "zabar failed on this request: its console shows where")
        if not started:
            await response(scope, receive, send_with_headers)
        return None

    def _check_sender(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            raise Refusal(403, "Host: this server has another name: use its address, or --allow-host", "Host")
        own_origins = (None, f"http://{host}", f"https://{host}")
        # A link on another site may open the page, which gives that site nothing.
        follows_link = scope["path"] in _PAGES and headers.get("sec-fetch-mode") == "navigate"
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link
        if from_elsewhere or headers.get("origin") not in own_origins:
            raise Refusal(403, "Origin: other web sites may not use this server: open its own page", "Origin")

    def _is_own(self, host: str) -> bool:
        """Any site can point its own name at this machine (DNS rebinding), but not an address."""
        if not (parts := _HOST.fullmatch(host)):
            return False
        try:
            return ip_address(parts[1]).is_loopback or self._public
        except ValueError:
            return parts[1] in self._host_names


def _limited(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    """Refuses a body that is declared too large at once, and one of unknown length as it arrives."""
    is_document = scope["path"] == DOCUMENT_PATH
    limit = LARGEST_DOCUMENT if is_document else LARGEST_JSON
    cure = "use the zabar command" if is_document else f"send less at once, or a file to {DOCUMENT_PATH}"
    received = 0

    def check(size: int) -> None:
        if size > limit:
            raise Refusal(413, f"body: over the limit of {limit / 1e6:g} MB: {cure}", "body")

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(headers.get("content-length", 0)))
    return receive_within_limit
