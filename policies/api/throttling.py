import time

from django.conf import settings
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from rest_framework.exceptions import Throttled

_limiter = FixedWindowRateLimiter(MemoryStorage())


def count_request(caller: str) -> None:
    """`caller` is a token's id or, on the routes that take no token, an address."""
    if not settings.JEVWEB_RATE_LIMIT:
        return
    limit = RateLimitItemPerMinute(settings.JEVWEB_RATE_LIMIT)
    if not _limiter.hit(limit, caller):
        renews_at = _limiter.get_window_stats(limit, caller).reset_time
        raise Throttled(
            max(1, renews_at - time.time()),
            f"A token may make {settings.JEVWEB_RATE_LIMIT:,} requests a minute.",
            "rate_limited",
        )
