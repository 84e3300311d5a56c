"""The client's own folder, and writing files so that nobody reads half of one."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

PRIVATE_FILE = 0o600


def own_path(*parts: str) -> Path:
    # Not XDG_CONFIG_HOME: hosts differ in which variables they pass on to a hook.
    return Path.home().joinpath(".config", "jevweb", *parts)


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, PRIVATE_FILE)


def replace_file(path: Path, content: bytes, mode: int = PRIVATE_FILE) -> None:
    draft = path.with_name(f"jevweb-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb", opener=open_private) as file:
            file.write(content)
        if mode != PRIVATE_FILE:
            draft.chmod(mode)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def save(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, json.dumps(value).encode())


def load(path: Path) -> Any:
    """What `save` wrote, or None if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
