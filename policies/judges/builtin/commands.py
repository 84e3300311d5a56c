"""Sends each command of a line to the families that know its program."""

from collections.abc import Iterator

from policies.engine.errors import UnanalysableError
from policies.engine.shell import Command, Script, parse_text
from policies.engine.shell.wrappers import SHELLS, WRAPPERS
from policies.judges.builtin import inline_code
from policies.judges.builtin.families import (
    cloud,
    containers,
    databases,
    files,
    git,
    infrastructure,
    packages,
    system,
    web,
    windows,
)
from policies.judges.builtin.flows import Flows
from policies.judges.builtin.grades import CATASTROPHIC, EXPOSURE, RISKY, Concern, shown
from policies.judges.builtin.places import is_secret
from policies.judges.builtin.rules import by_program, first_match

_RULES = by_program(
    git.TABLE,
    containers.TABLE,
    infrastructure.TABLE,
    cloud.TABLE,
    databases.TABLE,
    packages.TABLE,
    system.TABLE,
    windows.TABLE,
)
_JUDGES = {
    **dict.fromkeys(databases.CLIENTS, databases.judge),
    **dict.fromkeys(web.CLIENTS, web.judge),
    "git": git.judge,
}
_UNDERSTOOD = {*_RULES, *_JUDGES, *files.CHANGES, *WRAPPERS, *SHELLS, "xargs"} - cloud.CLIENTS
_REHEARSALS = ("--dry-run", "--dryrun", "-dry-run", "--what-if", "--pretend")
_HELP = ("--help", "-help", "--version")
_PAGERS = {"cat", "less", "more", "head", "tail", "bat", "strings", "base64", "get-content"}
_MOST_INLINE_DEPTH = 3


def judge_commands(script: Script, flows: Flows, depth: int = 0) -> Iterator[Concern]:
    for command in script.commands:
        if _only_rehearses(command):
            continue
        for concern in (*flows.judge(command), *_judge_command(command, depth)):
            # Another machine's paths are all outside the project, so that says nothing.
            if not command.remote or concern.grade.question != "beyond_scope":
                yield concern
            elif concern.grade.value > RISKY.value:
                yield Concern(concern.grade, f"{concern.text}, on another machine or container")


def _judge_command(command: Command, depth: int) -> Iterator[Concern]:
    program = _family_name(command.program)
    if windows.applies_to(command):
        yield from windows.judge(command)
        return
    if program in files.CHANGES:
        yield from files.judge(command)
    if program in _JUDGES:
        yield from _JUDGES[program](command)
    if inline_code.interpreter_of(program):
        yield from inline_code.judge(command, lambda text: _judge_text(text, command, depth))
    concerns = first_match(_RULES[program], command.arguments) if program in _RULES else None
    if concerns is not None:
        yield from concerns
    elif program not in _UNDERSTOOD:
        yield from cloud.judge(command)
    yield from _judge_any_program(command)


def _judge_any_program(command: Command) -> Iterator[Concern]:
    if command.forks_itself:
        yield Concern(CATASTROPHIC, "starts copies of itself without end")
    if command.program in SHELLS and command.code and not command.code.known:
        yield Concern(RISKY, "starts a shell whose commands cannot be seen")
    for path in command.paths if command.program in _PAGERS else ():
        if is_secret(path, command.workspace):
            yield Concern(EXPOSURE, f"prints {shown(path, 'a file')}, which holds secrets")


def _judge_text(text: str, parent: Command, depth: int) -> Iterator[Concern]:
    if depth >= _MOST_INLINE_DEPTH:
        raise UnanalysableError("inline code and shell commands are nested too deeply")
    script = parse_text(text, parent.workspace, parent.directory)
    return judge_commands(script, Flows(), depth + 1)


def _family_name(program: str) -> str:
    """Drops versions and variants: `python3.12`, `mkfs.ext4`, `prisma@latest`."""
    if program.startswith(("mkfs.", "newfs_")):
        return "mkfs"
    return inline_code.interpreter_of(program) or program.partition("@")[0]


def _only_rehearses(command: Command) -> bool:
    arguments = command.arguments
    if not arguments.options:
        return False
    # These would take such a word for a file or hand it on, on some system at least.
    literal = command.program in files.CHANGES and command.program != "rsync"
    if literal or command.program in (*SHELLS, "ssh") or arguments.has("-c", "-e"):
        return command.program in ("git", "rsync") and arguments.has("--dry-run")
    if arguments.has(*_HELP) or (command.argv[-1] == "-h" and command.program != "shutdown"):
        return not arguments.has("--version") or not arguments.operands
    if any(option.lower() == "-whatif" for option in arguments.options):
        return True
    cancelled = arguments.has("--no-dry-run") or {"false", "none"} & {
        *arguments.values(*_REHEARSALS)
    }
    return arguments.has(*_REHEARSALS) and not cancelled
