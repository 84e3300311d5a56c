"""Django's SQLite back end, with a pool.

Opening a connection reads the whole schema, and hundreds of threads would each open their own.
Reusing the one that was returned last also finds its pages and statements still cached.
"""

import sqlite3
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

_MOST_IDLE = 8
_idle: dict[str, list[sqlite3.Connection]] = defaultdict(list)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self._pool = _idle[str(conn_params["database"])]
        with suppress(IndexError):
            return self._pool.pop()
        Path(conn_params["database"]).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return super().get_new_connection(conn_params)

    def _close(self) -> None:
        if self.connection.in_transaction or len(self._pool) >= _MOST_IDLE:
            self.connection.close()
        else:
            self._pool.append(self.connection)

    def close_pool(self) -> None:
        for pool in _idle.values():
            while pool:
                pool.pop().close()
