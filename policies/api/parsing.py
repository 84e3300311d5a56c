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
    """The request's JSON object. What is too large is refused before any of it is read."""
    length = request.META.get("CONTENT_LENGTH") or "0"
    if "Transfer-Encoding" in request.headers:
        raise RefusedError(411, "length_required", "Send the body with a Content-Length.")
    if int(length) > MAX_BODY_BYTES:
        limit = f"A request body may be at most {MAX_BODY_BYTES // 2**20} MiB."
        raise RefusedError(413, "too_large", limit)
    if not int(length):
        raise ParseError("The body is empty. Send a JSON object.", code="invalid_json")
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise RefusedError(415, "unsupported_encoding", "Send the body uncompressed.")
    if request.content_type.partition(";")[0].strip().lower() != StrictJsonParser.media_type:
        raise RefusedError(415, "unsupported_media_type", "Send Content-Type: application/json.")
    if not isinstance(request.data, dict):
        raise InvalidInputError({"": "The body must be a JSON object."})
    return request.data
