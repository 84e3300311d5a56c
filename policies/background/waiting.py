"""Waking a request when the work that it waits for is done.

A wake-up carries no result: the result is in the database, and a waiter reads it at its deadline
at the latest. So a lost wake-up costs time and nothing else.
"""

import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from uuid import UUID

import redis
from django.conf import settings

logger = logging.getLogger(__name__)

# Waiters hold request threads, so a hung judge must not be able to take them all, and one team's
# judge must leave room for the others'.
REQUEST_THREADS = 512
MAX_WAITERS = 448
MAX_WAITERS_PER_TEAM = 384

_CHANNEL = "jevweb:finished"
_CROWD = 32
_QUIET_SECONDS = 1
_SECONDS_TO_GIVE_UP = 0.005

_lock = threading.Lock()
_events: dict[str, threading.Event] = {}
_waiters: Counter[UUID] = Counter()
# Since when a team has had callers waiting, and none of them woken.
_quiet_since: dict[UUID, float] = {}


@contextmanager
def place_to_wait(team_id: UUID, seconds: float = math.inf) -> Iterator[bool]:
    """Yields False when too many callers are waiting already.

    A crowd is too many once its judge has been quiet for longer than this caller could wait.
    """
    with _lock:
        if not _waiters[team_id]:
            _quiet_since[team_id] = time.monotonic()
        most = _CROWD if _quiet_for(team_id) > seconds else MAX_WAITERS_PER_TEAM
        free = _waiters[team_id] < most and _waiters.total() < MAX_WAITERS
        _waiters[team_id] += free
    try:
        yield free
    finally:
        with _lock:
            _waiters[team_id] -= free


@contextmanager
def expecting(work_id: UUID) -> Iterator[threading.Event]:
    """Enter this before the work starts, or its wake-up can be missed."""
    event = _events[str(work_id)] = threading.Event()
    try:
        yield event
    finally:
        del _events[str(work_id)]


def wait_until(
    finished: threading.Event, team_id: UUID, seconds: float, longest_lead: float
) -> bool:
    """Whether it finished in time.

    Giving up takes each caller a few milliseconds. So a crowd whose judge has gone quiet starts
    early, or its last members would be answered well after the deadline.
    """
    deadline = time.monotonic() + seconds
    woken = finished.wait(seconds - longest_lead)
    if not woken:
        is_quiet = _quiet_for(team_id) > min(_QUIET_SECONDS, longest_lead)
        lead = min((_waiters[team_id] - 1) * _SECONDS_TO_GIVE_UP, longest_lead) if is_quiet else 0
        woken = finished.wait(deadline - lead - time.monotonic())
    if woken:
        _quiet_since[team_id] = time.monotonic()
    return woken


def announce_finished(work_id: UUID) -> None:
    if not _wake(str(work_id)) and settings.REDIS_URL:
        try:
            redis_client().publish(_CHANNEL, str(work_id))
        except redis.RedisError as error:
            logger.warning("Redis did not take a wake-up (%s).", type(error).__name__)


@cache
def redis_client() -> redis.Redis:
    return redis.Redis.from_url(
        settings.REDIS_URL, socket_timeout=0.5, socket_connect_timeout=0.5, health_check_interval=5
    )


def start_listening() -> None:
    """For a web process whose tasks run on workers."""
    threading.Thread(target=_listen, name="wake-ups", daemon=True).start()


def _quiet_for(team_id: UUID) -> float:
    return time.monotonic() - _quiet_since[team_id]


def _wake(work_id: str) -> bool:
    if event := _events.get(work_id):
        event.set()
    return event is not None


def _listen() -> None:
    while True:
        try:
            with redis_client().pubsub(ignore_subscribe_messages=True) as subscription:
                subscription.subscribe(_CHANNEL)
                while True:
                    if message := subscription.get_message(timeout=5):
                        _wake(message["data"].decode())
        except redis.RedisError:
            time.sleep(0.2)
