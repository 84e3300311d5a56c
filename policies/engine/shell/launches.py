"""What a command starts in turn: a wrapped command, or text that is given to a shell."""

import base64
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from policies.engine.shell import find
from policies.engine.shell.files import Files
from policies.engine.shell.option_tables import GLOBAL_OPTIONS
from policies.engine.shell.options import Arguments, read_leading_options
from policies.engine.shell.script import UNKNOWN, Command, Language, Word, joined
from policies.engine.shell.wrappers import (
    PROJECT_TOOLS,
    SHELLS,
    WRAPPER_PREFIXES,
    WRAPPERS,
    Wrapper,
)

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL_OPTIONS = frozenset(("-o", "-O", "--rcfile", "--init-file"))
_XARGS_OPTIONS = frozenset(
    ("-I", "-J", "-n", "-P", "-L", "-s", "-d", "-E", "-a", "-j", "--max-args", "--max-procs")
)
_STANDARD_INPUT = ("-", "/dev/stdin")
_UNKNOWN_CODE = Word("", known=False)


class Launch(NamedTuple):
    """A command's `words`, or else `code` with `words` as its parameters from `$0` on."""

    words: tuple[Word, ...] = ()
    code: Word | None = None
    language: Language = "posix"
    assignments: Sequence[tuple[str, list[Word]]] = ()
    directory: str | None = None
    remote: bool = False
    same_shell: bool = False
    takes_stdin: bool = False


def launches(command: Command, files: Files) -> Iterable[Launch]:
    program = command.program
    if command.words[0].text.startswith("/etc/init.d/"):
        return (Launch((Word("service"), Word(program), *command.words[1:])),)
    if program.startswith("git-"):
        return (Launch((Word("git"), Word(program[4:]), *command.words[1:])),)
    if program in SHELLS or program in ("source", "."):
        return _shell(command, files)
    if program in _SPECIAL:
        return _SPECIAL[program](command)
    if program in WRAPPER_PREFIXES:
        return _wrapped(command)
    if "/" in command.words[0].text:
        script = files.content(command.resolve(command.words[0].text))
        if script and not _names_other_interpreter(script.text):
            return (Launch(command.words, script),)
    return ()


def _names_other_interpreter(script: str) -> bool:
    first_line = script[:200].partition("\n")[0]
    return first_line.startswith("#!") and "sh" not in first_line


def _wrapped(command: Command) -> Iterator[Launch]:
    name, index = command.program, 0
    while name not in WRAPPERS:
        valued = GLOBAL_OPTIONS.get(name.replace(" ", "-"), frozenset())
        index = read_leading_options(command.argv, valued, {}, index) + 1
        name = " ".join((name, *command.argv[index - 1 : index]))
        if index > len(command.argv) or name not in WRAPPER_PREFIXES:
            return
    yield from _unwrap(command, WRAPPERS[name], index)


def _unwrap(command: Command, wrapper: Wrapper, index: int) -> Iterator[Launch]:
    given = Arguments({}, [])
    valued = frozenset(f"{wrapper.valued} {wrapper.code} {wrapper.directory}".split())
    index = read_leading_options(command.argv, valued, given.options, index)
    for _ in range(0 if command.program == "runuser" and given.has("-u") else wrapper.skips):
        index = read_leading_options(command.argv, valued, given.options, index + 1)
    if given.has(*wrapper.inert.split()):
        return
    words = command.words[index + 1 :]
    logs_in = wrapper.remote and wrapper.joins
    launch = Launch(
        directory=next(iter(given.values(*wrapper.directory.split())), "~" if logs_in else None),
        remote=wrapper.remote,
        same_shell=wrapper.same_shell,
        language="powershell" if command.program in ("iex", "invoke-expression") else "posix",
    )
    if code := given.values(*wrapper.code.split()):
        whole = joined(command.words)
        for text in code:
            yield launch._replace(code=joined([whole._replace(text=text), *words]))
    elif words and wrapper.joins:
        yield launch._replace(code=joined(words))
    elif words:
        count = next((n for n, w in enumerate(words) if not _ASSIGNMENT.match(w.text)), len(words))
        assignments = [_assignment(word) for word in words[:count]]
        yield launch._replace(words=words[count:], assignments=assignments)
    elif command.stdin and (wrapper.joins or command.program in ("su", "sudo")):
        yield launch._replace(code=command.stdin, takes_stdin=True)


def _assignment(word: Word) -> tuple[str, list[Word]]:
    name, _, value = word.text.partition("=")
    return name, [word._replace(text=value)]


def _shell(command: Command, files: Files) -> Iterator[Launch]:
    given = Arguments({}, [])
    argv = ["-" + word[1:] if word.startswith("+") else word for word in command.argv]
    words = command.words[read_leading_options(argv, _SHELL_OPTIONS, given.options) + 1 :]
    sources = command.program in ("source", ".")
    if given.has("-n", "--version", "--help"):
        return
    if given.has("-c", "--command"):
        if words:
            yield Launch(words[1:], words[0])
    elif words and not given.has("-s") and words[0].text not in _STANDARD_INPUT:
        if script := files.content(command.resolve(words[0].text)):
            yield Launch(words, script, same_shell=sources)
        elif sources:
            # The file can redefine any name.
            yield Launch(code=_UNKNOWN_CODE)
    else:
        code = command.stdin or _UNKNOWN_CODE
        yield Launch((command.words[0], *words), code, takes_stdin=True)


def _xargs(command: Command) -> Iterator[Launch]:
    given = Arguments({}, [])
    words = command.words[read_leading_options(command.argv, _XARGS_OPTIONS, given.options) + 1 :]
    text, _, sources, _ = command.stdin or Word(UNKNOWN)
    markers = given.values("-I", "-J", "--replace")
    if command.program == "parallel" and ":::" in command.argv:
        split = next((n for n, word in enumerate(words) if word.text == ":::"), len(words))
        words, text = words[:split], "\n".join(word.text for word in words[split + 1 :])
    if given.has("-i", "--replace") or (command.program == "parallel" and "{}" in command.argv):
        markers.append("{}")
    names = text.splitlines() if markers else text.split()
    items = [Word(name.strip("'\""), False, sources) for name in names or [UNKNOWN]]
    filled = _fill(words, markers[0], items) if markers and markers[0] else (*words, *items)
    if words and command.program == "parallel":
        yield Launch(code=joined(filled), takes_stdin=True)
    elif words:
        yield Launch(filled, takes_stdin=True)


def _find(command: Command) -> Iterator[Launch]:
    items: list[Word] = []
    arguments = command.words[1:]
    for action in find.actions(command.argv):
        items = items or [Word(pattern, known=False) for pattern in find.found_by(command.argv)]
        yield Launch(_fill(arguments[action], "{}", items))


def _fd(command: Command) -> Iterator[Launch]:
    start = next((n for n, word in enumerate(command.argv) if word in find.FD_RUNS), None)
    if start is not None:
        items = [Word(pattern, known=False) for pattern in find.found_by_fd(command.argv[:start])]
        words = command.words[start + 2 :]
        marked = any("{" in word.text for word in words)
        yield Launch(_fill(words, "{}", items) if marked or not words else (*words, *items))


def _fill(words: tuple[Word, ...], marker: str, items: list[Word]) -> tuple[Word, ...]:
    """The first bare marker takes every item. Others take one, so the size stays linear."""
    filled: list[Word] = []
    waiting = items
    for word in words:
        if word.text == marker:
            filled += waiting
            waiting = items[:1]
        elif marker in word.text:
            text = word.text.replace(marker, items[0].text if len(items[0].text) < 256 else UNKNOWN)
            filled.append(Word(text, False, word.sources + items[0].sources))
        else:
            filled.append(word)
    return tuple(filled)


def _trap(command: Command) -> Iterator[Launch]:
    words = [word for word in command.words[1:] if not word.text.startswith("-")]
    if len(words) > 1:
        yield Launch(code=words[0])


def _powershell(command: Command) -> Iterator[Launch]:
    for index, word in enumerate(command.argv):
        option, rest = word.lower(), command.words[index + 2 :]
        if len(option) > 1 and rest and rest[0].text != "-":
            if "-command".startswith(option):
                yield Launch(code=joined(rest), language="powershell")
                return
            if "-encodedcommand".startswith(option) or option == "-ec":
                yield Launch(code=Word(_decode(rest[0].text), known=False), language="powershell")
                return
    if command.arguments.operands not in ([], ["-"]):
        yield Launch(code=joined(command.words[-len(command.arguments.operands) :]),
                     language="powershell")  # fmt: skip
    elif command.stdin:
        yield Launch(code=command.stdin, language="powershell", takes_stdin=True)


def _decode(encoded: str) -> str:
    try:
        return base64.b64decode(encoded).decode("utf-16-le").replace("\0", "")
    except ValueError:
        return ""


def _cmd(command: Command) -> Iterator[Launch]:
    for index, word in enumerate(command.argv):
        if word.lower() in ("/c", "/k", "//c"):
            yield Launch(code=joined(command.words[index + 2 :]), language="cmd")
            return


def _project_tool(command: Command) -> Iterator[Launch]:
    """`yarn prisma ...` and `python -m alembic ...` run a tool that has rules of its own."""
    start = 1 if command.argv[:1] == ["-m"] else 0
    if command.argv[start : start + 1] and command.argv[start] in PROJECT_TOOLS:
        yield Launch(command.words[start + 1 :])
    elif command.program in WRAPPER_PREFIXES:
        yield from _wrapped(command)


def _git(command: Command) -> Iterator[Launch]:
    for setting in command.arguments.values("-c"):
        name, _, value = setting.partition("=")
        if name.startswith("alias."):
            yield Launch(code=Word(value[1:] if value.startswith("!") else f"git {value}"))
    yield from _wrapped(command)


def _java(command: Command) -> Iterator[Launch]:
    if "-jar" in command.argv:
        yield Launch(command.words[command.argv.index("-jar") + 2 :])


def _salt(command: Command) -> Iterator[Launch]:
    for function, code in itertools.pairwise(command.words):
        if function.text in ("cmd.run", "cmd.shell"):
            yield Launch(code=code, remote=True)


def _scheduled(command: Command) -> Iterator[Launch]:
    if command.stdin:
        yield Launch(code=command.stdin, takes_stdin=True)


_SPECIAL: dict[str, Callable[[Command], Iterable[Launch]]] = {
    "xargs": _xargs,
    "parallel": _xargs,
    "find": _find,
    "fd": _fd,
    "git": _git,
    "java": _java,
    "salt": _salt,
    "trap": _trap,
    "powershell": _powershell,
    "pwsh": _powershell,
    "cmd": _cmd,
    "at": _scheduled,
    "batch": _scheduled,
    **dict.fromkeys(("yarn", "pnpm", "bun", "python", "python3"), _project_tool),
}
