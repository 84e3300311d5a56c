"""The client as one file, so that a laptop needs nothing but Python."""

from functools import cache

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from jevweb.client import bundle

_zipapp = cache(bundle.zipapp)


@require_safe
def download_client(request: HttpRequest) -> HttpResponse:
    headers = {
        "Content-Disposition": 'attachment; filename="jevweb.pyz"',
        # A copy kept by a proxy would outlive an upgrade of the server.
        "Cache-Control": "no-cache",
    }
    return HttpResponse(_zipapp(), content_type="application/zip", headers=headers)
