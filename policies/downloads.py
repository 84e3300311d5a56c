"""Files for pages and the API to send, a part at a time."""

from collections.abc import Iterable
from pathlib import PurePath

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".jsonl": "application/jsonl",
    ".zip": "application/zip",
}


def download(name: str, parts: Iterable[str] | Iterable[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        parts,
        content_type=_TYPES[PurePath(name).suffix],
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
