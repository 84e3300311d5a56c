"""`jevweb export`: download calls, audit entries, a bundle or a checkpoint from a server."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from jevweb.commands.remote import RefusedError, Server, add_server_options, printable

_PERIOD = ("since", "until")
_FILTERS = {
    "calls": (*_PERIOD, "verdict", "action", "tool", "host", "member", "origin", "run_id", "q"),
    "audit": (*_PERIOD, "event", "actor", "subject", "only", "q"),
    "bundle": (*_PERIOD, "content"),
    "checkpoint": (),
}


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    route = f"audit/{options.what}"
    if "format" in options:
        suffix = options.output.suffix.lower() if options.output else ""
        if not options.format and suffix not in ("", ".csv", ".jsonl", ".ndjson"):
            parser.error("name a .csv or .jsonl file, or give --format")
        route = (
            f"{options.what}/export.{options.format or ('csv' if suffix == '.csv' else 'jsonl')}"
        )
    query = {name: value for name in _FILTERS[options.what] if (value := getattr(options, name))}
    try:
        with Server(options).stream("GET", route, params=query) as response:
            if options.output:
                _save(response.iter_bytes(), options.output)
            else:
                sys.stdout.buffer.writelines(response.iter_bytes())
    except (RefusedError, OSError) as error:
        why = (
            f"Cannot write {options.output}: {error.strerror}."
            if isinstance(error, OSError)
            else str(error)
        )
        sys.stderr.write(f"jevweb: {printable(why)}\n")
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="jevweb export", description=__doc__)
    commands = parser.add_subparsers(dest="what", required=True)
    for what, filters in _FILTERS.items():
        command = commands.add_parser(what, description="The filters are those of the API.")
        command.add_argument(
            "-o",
            "--output",
            type=Path,
            metavar="FILE",
            required=what == "bundle",
            help="or print it",
        )
        if what in ("calls", "audit"):
            command.add_argument(
                "--format", choices=("jsonl", "csv"), help="default: by FILE, or jsonl"
            )
        for name in filters:
            command.add_argument(f"--{name.replace('_', '-')}")
        add_server_options(command)
    return parser


def _save(parts: Iterable[bytes], path: Path) -> None:
    """A download that breaks off must not pass for a whole one, or replace an earlier one."""
    with tempfile.TemporaryFile(dir=path.parent) as draft:
        draft.writelines(parts)
        draft.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(draft, file)
