"""What every API view shares: the actor, the right that each method needs, and paging."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from django.db.models import QuerySet
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import APIView

from policies.access import Actor, Right
from policies.api.arrival import arrival_of
from policies.api.throttling import count_request
from policies.links import site_url
from policies.reports.paging import page_of, page_size

_this_thread = threading.local()


def _for_this_thread(kind: type[BaseSerializer[Any]]) -> tuple[BaseSerializer[Any], dict[str, Any]]:
    """Making a serializer copies all its fields, which takes longer than using it."""
    made: dict[Any, tuple[BaseSerializer[Any], dict[str, Any]]] = vars(_this_thread)
    if kind not in made:
        context: dict[str, Any] = {}
        made[kind] = kind(context=context), context
    return made[kind]


class _AlwaysJson(BaseContentNegotiation):
    """Whatever the caller accepts: a download's refusal is JSON too."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return next(iter(renderers)), "application/json"


class TeamView(APIView):
    content_negotiation_class = _AlwaysJson
    # Every method that a view defines must be here, or it fails.
    rights: ClassVar[Mapping[str, Right]]
    http_method_names = ["get", "post", "put", "patch", "delete"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.received_at = arrival_of(request)
        super().initial(request, *args, **kwargs)
        assert isinstance(request.auth, Actor)
        assert request.auth.token is not None
        self.actor: Actor = request.auth
        count_request(str(request.auth.token.pk))
        if request.method in self.allowed_methods:
            self.actor.require(self.rights[request.method])

    def render(self, serializer: type[BaseSerializer[Any]], instance: Any) -> Any:
        made, context = _for_this_thread(serializer)
        context["request"] = self.request
        try:
            return made.to_representation(instance)
        finally:
            # Or each idle thread would keep a request's body.
            context.clear()

    def page(
        self, serializer: type[BaseSerializer[Any]], rows: QuerySet[Any], by: str = "created_at"
    ) -> Response:
        query = self.request.query_params.copy()
        page = page_of(rows, by=by, cursor=query.get("cursor"), size=page_size(query.get("limit")))
        query["cursor"] = page.next_cursor or ""
        following = f"{site_url(self.request)}{self.request.path}?{query.urlencode()}"
        results = serializer(page.rows, many=True, context={"request": self.request}).data
        return Response({"results": results, "next": following if page.next_cursor else None})
