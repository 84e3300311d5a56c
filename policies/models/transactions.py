"""Writing safely from hundreds of threads, on either database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

# SQLite has one writer, and its own wait for that turn is a sleep-and-retry that starves threads.
_sqlite_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """One transaction. Never wait for anything but the database inside it."""
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


def release_connection() -> None:
    """Hand the connection back to its pool before a wait, so that waiting costs no connection."""
    if not connection.in_atomic_block:
        connection.close()


def flush_log() -> None:
    """SQLite's log keeps old pages, and so erased text, until it is emptied.

    Emptying waits for readers with every writer held up, so it soon gives up until the next time.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with _sqlite_writer, connection.cursor() as cursor:
            [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute("PRAGMA busy_timeout = 50")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
