"""Logs as JSON lines, each with the id of its request and none with a call's content."""

import json
import logging
import re
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# Django names the path of a request that failed, and some paths are one-time links.
_LINK = re.compile(r"jvw_[\w-]+")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _LINK.sub("[redacted]", record.getMessage()),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Not its message, which may quote what a caller sent.
            line["error"] = f"{type(error).__module__}.{type(error).__name__}"
            frames = traceback.extract_tb(error.__traceback__)
            line["stack"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
        return json.dumps(line)
