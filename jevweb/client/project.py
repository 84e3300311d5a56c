"""The project that a call is made in, and its `.jevweb.json`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from jevweb.client.events import Call
from jevweb.client.json_objects import BrokenJsonError, JsonObject, parse_object
from jevweb.client.terminal import printable

_POLICY_FILE = ".jevweb.json"
_MAX_POLICY_BYTES = 256 * 1024


class Project(NamedTuple):
    root: str | None
    policy: JsonObject | None = None
    warning: str = ""


def project_of(call: Call) -> Project:
    project = find_project(call.started_in or call.cwd)
    if project.policy is None and call.started_in not in (None, call.cwd):
        # The run began above a repository, and the agent has moved into it.
        return find_project(call.cwd)._replace(root=project.root)
    return project


def find_project(folder: str | None) -> Project:
    if not folder:
        return Project(None)
    root, folders = _repository_of(Path(folder))
    files = [each / _POLICY_FILE for each in folders if os.path.lexists(each / _POLICY_FILE)]
    if not files:
        return Project(str(root))
    # The outermost, so that a file in a subfolder cannot displace the repository's.
    *displaced, file = files
    try:
        policy = _read_policy(file)
    except (BrokenJsonError, OSError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        warning = f"{file} cannot be used: {why}. Correct the file."
        return Project(str(root), _stand_in_policy(why), warning)
    warning = f"{displaced[0]} is ignored. Move its rules to {file}." if displaced else ""
    return Project(str(root), policy, warning)


def _repository_of(start: Path) -> tuple[Path, list[Path]]:
    """The project's root, and the folders to search for its policy, from the inside out."""
    folders, home = [start], Path.home()
    for parent in start.parents:
        # A repository of dotfiles does not make the whole home folder one project.
        if _is_repository(folders[-1]) or home in (folders[-1], parent):
            break
        folders.append(parent)
    return folders[-1] if _is_repository(folders[-1]) else start, folders


def _is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def _read_policy(file: Path) -> JsonObject:
    # Reading a pipe would outlast the host's timeout, and then the call would run.
    if not file.is_file():
        raise BrokenJsonError("it is not a regular file")
    if file.stat().st_size > _MAX_POLICY_BYTES:
        raise BrokenJsonError(f"it is larger than {_MAX_POLICY_BYTES // 1024} KiB")
    return parse_object(file.read_bytes())


def _stand_in_policy(why: object) -> JsonObject:
    """The file may have forbidden any call, or any outside judge. So a person decides."""
    reason = (
        f"{_POLICY_FILE} must be corrected before its rules can apply: {printable(str(why))[:200]}"
    )
    rule = {"id": "broken-project-policy", "action": "ask", "tools": ["*"], "reason": reason}
    return {"outside_judges": False, "rules": [rule]}
