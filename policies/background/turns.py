"""Taking turns at the processor.

Hundreds of threads that all want Python's one lock starve the thread that accepts connections, and
every other team. Threads that wait here want nothing until their turn comes. Each team has its own
lines.
"""

import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from policies.models.transactions import release_connection

# One can work while the other waits for the database.
_AT_ONCE_PER_LINE = 2

_lock = threading.Lock()
_turns: dict[Hashable, threading.Semaphore] = defaultdict(
    lambda: threading.Semaphore(_AT_ONCE_PER_LINE)
)


@contextmanager
def turn(line: Hashable, *, patience: float) -> Iterator[None]:
    """After `patience` seconds it goes ahead anyway, since a huge call can hold a turn for long."""
    with _lock:
        turns = _turns[line]
    taken = turns.acquire(blocking=False)
    if not taken:
        release_connection()
        taken = turns.acquire(timeout=patience)
    try:
        yield
    finally:
        if taken:
            turns.release()
