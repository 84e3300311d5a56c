"""The least that DRF can do for a call: look up a token, and commit one row.

It runs on jevweb's own server and database settings: python -m benchmarks.bare_view PORT
"""

import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "jevweb.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework.request import Request  # noqa: E402
from rest_framework.response import Response  # noqa: E402
from rest_framework.views import APIView  # noqa: E402

from policies.background import periodic  # noqa: E402
from policies.management.server import Server  # noqa: E402
from policies.models import SignInAttempt, Token  # noqa: E402
from policies.models.secrets import digest_of  # noqa: E402
from policies.models.transactions import writing  # noqa: E402


class BareView(APIView):
    authentication_classes = ()

    def get(self, request: Request) -> Response:
        return Response({})

    def post(self, request: Request) -> Response:
        Token.objects.get(digest=digest_of(request.headers["Authorization"].split()[1]))
        with writing():
            # The plainest table there is.
            row = SignInAttempt.objects.create(account=str(request.data["arguments"])[:64])  # type: ignore[call-overload]
        return Response({"id": row.pk, "action": "allow"})


urlpatterns = [path("api/v1/calls", BareView.as_view())]

if __name__ == "__main__":
    settings.ROOT_URLCONF = __name__
    # jevweb's periodic tasks are not part of a bare view.
    periodic.SCHEDULE.clear()
    Server(f"127.0.0.1:{sys.argv[1]}", lambda port: None).run()
