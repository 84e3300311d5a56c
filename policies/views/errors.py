"""Errors outside any view: JSON under /api, and a page elsewhere."""

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from policies.api.errors import error_body
from policies.engine.limits import MAX_BODY_BYTES


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = "This server does not answer to that name. Set JEVWEB_URL to its address."
        return error_page(request, 400, "unknown_host", advice)
    if isinstance(exception, RequestDataTooBig):
        limit = f"A request body may be at most {MAX_BODY_BYTES // 2**20} MiB."
        return error_page(request, 413, "too_large", limit)
    return error_page(request, 400, "bad_request", "The request could not be read.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, "forbidden", str(exception))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = (
        "The form was too old, or came from another address. Go back, reload and try again. "
        "Behind a proxy, JEVWEB_URL must be the address in the browser."
    )
    return error_page(request, 403, "form_expired", advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = (
        "Routes have no trailing slash."
        if request.path.endswith("/")
        else "There is nothing at this address that you can see."
    )
    return error_page(request, 404, "not_found", advice)


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(request, 500, "server_error", "Something broke. The server's log has more.")


def error_page(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    if request.path.startswith(("/api/", "/v1/")):
        return JsonResponse(error_body(code, message), status=status)
    context = {"title": code.replace("_", " ").capitalize(), "message": message}
    return HttpResponse(render_to_string("error.html", context), status=status)
