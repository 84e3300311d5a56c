"""One module per host, each with a `HOST`. A hook loads only the one that it needs."""

from __future__ import annotations

from importlib import import_module

from jevweb.client.hosts.base import Host

NAMES = ("claude-code", "codex", "gemini", "copilot", "cursor", "opencode", "pi")


def host_named(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name.replace('-', '_')}").HOST
    return host
