"""Giving each request an id, a line in the log and a place in the metrics."""

import logging
import random
import re
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from jevweb.logs import request_id
from policies.metrics import REQUEST_SECONDS

logger = logging.getLogger("jevweb.requests")

_PLAIN_ID = re.compile(r"[\w-]{1,64}", re.ASCII)

Handler = Callable[[HttpRequest], HttpResponseBase]


def observe(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id.set(given if _PLAIN_ID.fullmatch(given) else f"{random.getrandbits(64):016x}")
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        response.headers.setdefault("X-Request-ID", request_id.get() or "")
        # The pattern rather than the path, which can hold a secret, or the query, which content.
        route = request.resolver_match.route if request.resolver_match else "other"
        REQUEST_SECONDS.labels(route, response.status_code).observe(seconds)
        fields = {"method": request.method, "route": route, "status": response.status_code}
        logger.info("request", extra={"fields": fields | {"ms": round(seconds * 1000, 1)}})
        return response

    return middleware
