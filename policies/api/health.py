"""Probes for load balancers. They need no token and say nothing about any team."""

import redis
from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from policies.background.waiting import redis_client
from policies.models import Team


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@require_safe
def readyz(request: HttpRequest) -> JsonResponse:
    """Ready means able to decide. Without Redis that still holds, so it is only reported."""
    checks = {"database": "ok"}
    try:
        Team.objects.exists()
    except DatabaseError:
        checks["database"] = "down"
    if settings.REDIS_URL:
        try:
            redis_client().ping()
            checks["redis"] = "ok"
        except redis.RedisError:
            checks["redis"] = "down"
    if checks["database"] == "down":
        return JsonResponse({"status": "down", **checks}, status=503)
    return JsonResponse({"status": "degraded" if "down" in checks.values() else "ok", **checks})
