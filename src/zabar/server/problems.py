"""Refusals: each has a status, a line that gives the cause and the cure, and the field at fault."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from zabar.errors import ZabarError

_LONGEST_DETAIL = 1000


class Refusal(HTTPException):
    def __init__(self, status: int, detail: str, field: str | None = None) -> None:
        super().__init__(status, detail)
        self.field = field


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Turn the library's errors into refusals that name `field`."""
    try:
        yield
    except ZabarError as error:
        detail = str(error)
        raise Refusal(422, detail if detail.startswith(field) else f"{field}: {detail}", field) from error


def problem_response(
    status: int, detail: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    # ASCII escapes, because a malformed request can put half a surrogate pair in a field's name.
    body = json.dumps({"detail": detail[:_LONGEST_DETAIL], "field": field and field[:_LONGEST_DETAIL]})
    return Response(body, status, headers, "application/json")


async def answer_refusal(request: Request, error: HTTPException) -> Response:
    return problem_response(error.status_code, error.detail, getattr(error, "field", None), error.headers)


async def answer_malformed(request: Request, error: RequestValidationError) -> Response:
    """Unlike FastAPI's own answer, this does not echo the input, which may be huge or not encodable."""
    first = error.errors()[0]
    place = first["loc"][1:]
    if first["type"] == "json_invalid":
        return problem_response(422, f"body: not JSON at character {place[0]}: send a JSON object", "body")
    if not place:
        return problem_response(422, "body: send a JSON object, as Content-Type: application/json", "body")
    field, indexes = str(place[0]), "".join(f"[{part}]" for part in place[1:] if isinstance(part, int))
    return problem_response(422, f"{field}{indexes}: {first['msg']}", field)
