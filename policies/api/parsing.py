from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from policies.api.errors import RefusedError
from policies.engine.errors import InvalidInputError
from policies.engine.limits import MAX_BODY_BYTES
from policies.engine.strict_json import parse_json


class StrictJsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[bytes],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            return parse_json(stream.read())
        except InvalidInputError as error:
            raise ParseError(str(error), code="invalid_json") from None


def json_body(request: Request) -> dict[str, Any]:
    check_body(request)
    if not isinstance(request.data, dict):
        raise InvalidInputError({"": "The body must be a JSON object."})
    return request.data


def check_body(request: Request, encodings: tuple[str, ...] = ()) -> str | None:
    """Refuse what the headers rule out, before any of it is read. Returns the body's encoding."""
    length = request.META.get("CONTENT_LENGTH") or "0"
    if "Transfer-Encoding" in request.headers:
        raise RefusedError(411, "length_required", "Send the body with a Content-Length.")
    if int(length) > MAX_BODY_BYTES:
        raise too_large()
    if not int(length):
        raise ParseError("The body is empty. Send a JSON object.", code="invalid_json")
    encoding = request.headers.get("Content-Encoding", "identity").strip().lower()
    if encoding not in ("identity", *encodings):
        accepted = " or ".join((*encodings, "uncompressed"))
        raise RefusedError(415, "unsupported_encoding", f"Send the body {accepted}.")
    if request.content_type.partition(";")[0].strip().lower() != StrictJsonParser.media_type:
        raise RefusedError(415, "unsupported_media_type", "Send Content-Type: application/json.")
    return encoding if encoding in encodings else None


def too_large() -> RefusedError:
    limit = f"A request body may be at most {MAX_BODY_BYTES // 2**20} MiB."
    return RefusedError(413, "too_large", limit)
