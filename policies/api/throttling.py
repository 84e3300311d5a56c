from django.conf import settings
from rest_framework.exceptions import Throttled

from policies.background.rate_limit import seconds_to_wait


def count_request(caller: str) -> None:
    """`caller` is a token's id or, on the routes that take no token, an address."""
    limit = settings.JEVWEB_RATE_LIMIT
    if limit and (wait := seconds_to_wait(caller, limit)):
        raise Throttled(wait, f"A token may make {limit:,} requests a minute.", "rate_limited")
