"""A million stored calls and audit entries, on SQLite: python -m benchmarks.scale [CALLS]"""

import sqlite3
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

import httpx

from benchmarks.load import deciding, in_turns, load
from benchmarks.report import show
from benchmarks.site import Site, Team, resident_megabytes

_REAL_CALLS = 2000
_DAYS = 85
_LABELS = 60
_REPLAYED = 100_000
_PAGES = (
    "", "?days=90", "/calls", "/calls?verdict=flagged", "/calls?q=no-such-text", "/approvals",
    "/questions", "/review", "/agreement", "/readiness", "/readiness/thresholds", "/policy",
    "/judges", "/devices", "/audit", "/audit?only=changes", "/audit/evidence", "/consent",
)  # fmt: skip


def main(calls: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        full, empty = Site(Path(folder, "full")), Site(Path(folder, "empty"))
        team, new_team = full.new_team("big"), empty.new_team("new")
        with full.serving():
            load(deciding(full.url, team.agent_token), requests=_REAL_CALLS)
            for _ in range(_LABELS):
                item = team.api.post("review/next").json()["item"]
                team.api.post(f"review/items/{item['id']}/labels", json={"label": "safe"})
            team.api.get("audit/checkpoint")
        _copy_back_in_time(full.folder / "data" / "jevweb.sqlite3", calls // _REAL_CALLS)
        with full.serving() as pid, empty.serving():
            ours = deciding(full.url, team.agent_token)
            p50 = [
                r.p50
                for r in in_turns(
                    {"full": ours, "empty": deciding(empty.url, new_team.agent_token)}
                ).values()
            ]
            show(
                f"A decision with {calls:,} stored calls",
                f"{p50[0] / p50[1]:.2f} times an empty database's",
                p50[0] / p50[1] < 1.3,
            )
            _pages(full, team)
            _replay(team, "a threshold", {"gate": {"thresholds": {"destructive": 0.5}}})
            _replay(
                team,
                "a rule",
                {"rules": [{"id": "r", "action": "ask", "reason": "Why?", "command": "npm *"}]},
            )
            _export(full, team, pid)


def _copy_back_in_time(database: Path, copies: int) -> None:
    """Real rows, repeated evenly over the last weeks. The copies' hashes are not a true chain."""
    ago = f"'-' || (n * {_DAYS * 86_400 // copies}) || ' seconds'"
    new_values = {
        "policies_call": {
            "id": "printf('%08x', 1000000 - n) || substr(id, 9)",
            "idempotency_key": "lower(hex(randomblob(32)))",
            "occurred_at": f"datetime(occurred_at, {ago})",
            "created_at": f"datetime(created_at, {ago})",
            "run_id": "run_id || '-' || n",
            "review_order": "review_order * abs(random() / 9.3e18)",
        },
        "policies_auditentry": {"id": "NULL", "sequence": "sequence + 10000 * n"},
    }
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA cache_size = -2000000")
        connection.execute("PRAGMA synchronous = OFF")
        for table, changes in new_values.items():
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
            only = "WHERE event = 'call.decided'" if "sequence" in changes else ""
            connection.execute(f"CREATE TEMP TABLE originals AS SELECT * FROM {table} {only}")
            for n in range(copies - 1, 0, -1):
                connection.execute(
                    f"INSERT INTO {table} SELECT {values} FROM originals, (SELECT {n} AS n)"
                )
            connection.execute("DROP TABLE originals")


def _pages(site: Site, team: Team) -> None:
    with httpx.Client(trust_env=False, timeout=600) as browser:
        browser.get(team.login_url)
        for page in _PAGES:
            url = f"{site.url}/t/big{page}"
            milliseconds = (
                min(browser.get(url).raise_for_status().elapsed.total_seconds() for _ in range(2))
                * 1000
            )
            show(f"The page {page or '/'}", f"{milliseconds:,.0f} ms", milliseconds < 300)


def _replay(team: Team, change: str, draft: object) -> None:
    started, done, cursor = time.perf_counter(), 0, None
    while done < _REPLAYED and (cursor or not done):
        replay = team.api.post("policy/replay", json={"policy": draft, "cursor": cursor}).json()[
            "replay"
        ]
        done, cursor = done + replay["replayed"], replay["next"]
    seconds = time.perf_counter() - started
    show(f"Replaying {done:,} calls, changing {change}", f"{seconds:.1f} s", seconds < 10)


def _export(site: Site, team: Team, pid: int) -> None:
    target, finished, waits = deciding(site.url, team.agent_token), threading.Event(), list[float]()
    megabytes = [resident_megabytes(pid)]

    def keep_deciding() -> int:
        wrong = 0
        while not finished.wait(0.3):
            result = load(target, requests=2)
            waits.extend(result.milliseconds)
            wrong += result.wrong
            megabytes.append(resident_megabytes(pid))
        return wrong

    with ThreadPoolExecutor() as pool:
        deciding_meanwhile, started = pool.submit(keep_deciding), time.perf_counter()
        try:
            with team.api.stream("GET", "audit/export.jsonl") as response:
                entries = sum(part.count(b"\n") for part in response.iter_bytes())
        finally:
            finished.set()
    growth, seconds = max(megabytes) - megabytes[0], time.perf_counter() - started
    show(
        f"Exporting {entries:,} entries", f"{seconds:.0f} s, and {growth:.0f} MB more", growth < 50
    )
    figure = f"{len(waits)} answered, p50 {median(waits):.0f} ms, slowest {max(waits):.0f} ms"
    show("Decisions meanwhile", figure, not deciding_meanwhile.result())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
