"""Adding hooks to a host's files, with a record of how to put those files back."""

from __future__ import annotations

import json
import re
import stat
from contextlib import suppress
from pathlib import Path

from jevweb.client import hook_entries
from jevweb.client.bundle import LAUNCHER
from jevweb.client.errors import ClientError
from jevweb.client.hosts import NAMES
from jevweb.client.hosts.base import Host
from jevweb.client.json_objects import BrokenJsonError, JsonObject, parse_object
from jevweb.client.storage import PRIVATE_FILE, load, own_path, replace_file, save


def connected_hosts() -> list[str]:
    return [name for name in NAMES if _record_file(name).exists()]


def hooks_file(host: Host) -> Path:
    """The file that `connect` changed, even if the host's folder variable has changed since."""
    return Path(_record_of(host)["file"])


def add_hooks(host: Host) -> Path:
    file = host.hooks_file()
    if hooks_file(host) != file:
        remove_hooks(host)
    before, record = _read(file), _record_of(host)
    try:
        if host.plugin:
            after = hook_entries.plugin_loader(host).encode()
        else:
            settings = _settings_in(before)
            after = _encoded(hook_entries.with_hooks(settings, host), like=before)
            if not hook_entries.has_hooks(settings):
                record["original"] = None if before is None else before.hex()
    except BrokenJsonError as error:
        raise _left_alone(file, error, "connect") from None
    new_folders = [str(folder) for folder in file.parents if not folder.exists()]
    # The record first: a change that cannot be undone must not be made.
    save(_record_file(host.name), {**record, "folders": new_folders or record["folders"]})
    if after != before:
        file.parent.mkdir(parents=True, exist_ok=True)
        _write(file, after)
    return file


def remove_hooks(host: Host) -> bool:
    """Whether there were any."""
    record, file = _record_of(host), hooks_file(host)
    before = _read(file)
    original = None if record["original"] is None else bytes.fromhex(record["original"])
    try:
        after = None if host.plugin or before is None else _restored(before, original, host)
    except BrokenJsonError as error:
        raise _left_alone(file, error, "disconnect") from None
    if after != before:
        if after is None:
            file.resolve().unlink()
        else:
            _write(file, after)
    for folder in record["folders"]:
        with suppress(OSError):
            Path(folder).rmdir()
    _record_file(host.name).unlink(missing_ok=True)
    return after != before


def registered_command(host: Host) -> str | None:
    """What the host runs before a call, going by its own files."""
    file = hooks_file(host)
    content = _read(file)
    try:
        if host.plugin:
            return hook_entries.plugin_command((content or b"").decode(), host)
        return hook_entries.registered_command(_settings_in(content), host)
    except (BrokenJsonError, ValueError) as error:
        raise ClientError(f"{file} cannot be read: {error}. Correct it.") from None


def _restored(content: bytes, original: bytes | None, host: Host) -> bytes | None:
    """The original bytes, unless the settings have been changed since. Then the changes stay."""
    try:
        settings = _settings_in(content)
        if not hook_entries.has_hooks(settings):
            return content
    except BrokenJsonError:
        if LAUNCHER.encode() in content:
            raise
        return content
    original_settings = _settings_in(original)
    remaining = hook_entries.without_hooks(settings, original_settings)
    if remaining == {**host.required_settings, **original_settings}:
        return original
    return _encoded(remaining, like=content)


def _record_file(name: str) -> Path:
    return own_path("hosts", f"{name}.json")


def _record_of(host: Host) -> JsonObject:
    blank: JsonObject = {"file": str(host.hooks_file()), "original": None, "folders": []}
    return {**blank, **(load(_record_file(host.name)) or {})}


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _settings_in(content: bytes | None) -> JsonObject:
    return parse_object(content) if content and content.strip() else {}


def _encoded(settings: JsonObject, *, like: bytes | None) -> bytes:
    """In the old file's indentation and line ends, so that a diff shows little but the hooks."""
    if like and _settings_in(like) == settings:
        return like
    indent = re.search(rb'^([ \t]+)"', like or b"", re.MULTILINE)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    line_end = "\r\n" if b"\r\n" in (like or b"") else "\n"
    return f"{text}\n".replace("\n", line_end).encode(errors="backslashreplace")


def _write(file: Path, content: bytes) -> None:
    # Through a link, which is how dotfile managers keep settings.
    target = file.resolve()
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else PRIVATE_FILE
    replace_file(target, content, mode)


def _left_alone(file: Path, error: BrokenJsonError, command: str) -> ClientError:
    return ClientError(f"{file} was left alone, because {error}. Correct it and {command} again.")
