"""Requests a minute for each caller.

Each process counts for itself, and shares its counts over Redis twice a second. So no request waits
for Redis, and the limit still holds for each process while Redis is down.
"""

import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import redis

from policies.background.waiting import redis_client

_WINDOW_SECONDS = 60
_SHARED_EVERY_SECONDS = 0.5


@dataclass
class _Window:
    number: int
    counts: Counter[str] = field(default_factory=Counter)
    unshared: Counter[str] = field(default_factory=Counter)


_lock = threading.Lock()
_window = _Window(0)


def seconds_to_wait(caller: str, limit: int) -> float:
    """Counts a request. 0 means that it is within the limit."""
    global _window
    number, elapsed = divmod(time.time(), _WINDOW_SECONDS)
    with _lock:
        if _window.number != number:
            _window = _Window(int(number))
        _window.counts[caller] += 1
        _window.unshared[caller] += 1
        return _WINDOW_SECONDS - elapsed if _window.counts[caller] > limit else 0


def start_sharing() -> None:
    threading.Thread(target=_keep_sharing, name="rate limits", daemon=True).start()


def _keep_sharing() -> None:
    while True:
        time.sleep(_SHARED_EVERY_SECONDS)
        with suppress(redis.RedisError):
            _share(_window)


def _share(window: _Window) -> None:
    with _lock:
        ours, window.unshared = window.unshared, Counter()
    key, batch = f"jevweb:requests:{window.number}", redis_client().pipeline()
    for caller, count in ours.items():
        batch.hincrby(key, caller, count)
    batch.expire(key, 2 * _WINDOW_SECONDS)
    batch.hgetall(key)
    totals = batch.execute()[-1]
    with _lock:
        for name, total in totals.items():
            caller = name.decode()
            window.counts[caller] = max(window.counts[caller], int(total) + window.unshared[caller])
