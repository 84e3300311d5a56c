"""Obvious destruction in code that is handed to Python, Node, Ruby, Perl or PHP.

Only calls with literal arguments are read. Strings and comments are not code.
"""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator

from policies.engine.shell import Command
from policies.judges.builtin.changes import Change, grade_change
from policies.judges.builtin.grades import LEAK, Concern
from policies.judges.builtin.places import is_secret
from policies.judges.builtin.queries import judge_query

_INTERPRETER = re.compile(r"(python|pypy|node|bun|deno|tsx|ts-node|ruby|perl|php)(?:js|[\d.]*)")
_STRING = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)|' r"'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)|"
    r'"(?:[^"\\\n]++|\\.)*+"?|' r"'(?:[^'\\\n]++|\\.)*+'?|`[^`]*+`?"
)  # fmt: skip
_CALLS: dict[str, str] = {
    **dict.fromkeys(
        ("rmtree", "remove_tree", "rmSync", "rmdirSync", "rm", "rm_rf", "rm_r", "removeSync",
         "emptyDirSync", "remove_dir", "rimraf"),
        "delete_tree",
    ),
    **dict.fromkeys(("remove", "unlink", "unlinkSync"), "delete"),
    **dict.fromkeys(
        ("writeFile", "writeFileSync", "appendFile", "appendFileSync", "file_put_contents"), "write"
    ),
    **dict.fromkeys(("open", "Path", "readFileSync"), "open"),
    **dict.fromkeys(
        ("system", "popen", "Popen", "run", "call", "check_call", "check_output", "getoutput",
         "exec", "execSync", "execFileSync", "spawn", "spawnSync", "shell_exec", "passthru"),
        "run",
    ),
    **dict.fromkeys(("execute", "executescript", "query"), "query"),
}  # fmt: skip
_CHANGES: dict[str, Change] = {"delete_tree": "delete_tree", "delete": "delete", "write": "write"}
_TOKEN = re.compile(
    rf"{_STRING}|(?:\#|(?<!\S)//)[^\n]*+|\b(?P<call>{'|'.join(_CALLS)})(?:\s?\(|\s(?=['\"]))",
    re.DOTALL,
)
_HOME = r"""(?:pathlib\.)?Path\.home\(\)|(?:os|require\(.(?:node:)?os.\))\.homedir\(\)|Dir\.home"""
_ARGUMENT = re.compile(
    r"[\s\[,+/]*+(?:(?:os\.path\.|path\.|pathlib\.)?(?:expanduser|join|Path|str)\(\s*+)*+"
    rf"(?:(?P<home>{_HOME}|process\.env\.HOME|os\.environ\[.HOME.\])|(?P<cwd>os\.getcwd\(\)"
    rf"|process\.cwd\(\))|[rfb]?(?P<string>{_STRING}))\]?",
    re.DOTALL,
)
_WRITES = re.compile(r"""\)*,\s*(?:mode=)?['"][wa]|\)+(?:\.expanduser\(\))?\.write_""")
_MODE = re.compile(r"[rwa][bt+]{0,2}")
_SENDS = re.compile(r"\b(?:requests|httpx|axios)\.(?:post|put)\(|\burlopen\(|\bfetch\(")
_SENDS_ENVIRONMENT = re.compile(
    r"(?:=|dict\(|dumps\(|str\(|stringify\()(?:os\.environ|process\.env)[,)]"
)
_CODE_OPTIONS = ("-c", "-e", "-E", "--eval", "-p", "--print", "-r")
_MOST_ARGUMENTS = 64


def interpreter_of(program: str) -> str | None:
    interpreter = _INTERPRETER.fullmatch(program)
    return interpreter[1] if interpreter else None


def runs_inline(command: Command) -> bool:
    given = command.stdin is not None or command.arguments.has(*_CODE_OPTIONS)
    return given and interpreter_of(command.program) is not None


def judge(command: Command, judge_shell: Callable[[str], Iterable[Concern]]) -> Iterator[Concern]:
    arguments = command.arguments
    programs = arguments.values(*_CODE_OPTIONS)
    if arguments.operands[:1] == ["eval"]:
        programs += arguments.operands[1:2]
    elif not programs and command.stdin and arguments.operands[:1] in ([], ["-"]):
        programs.append(command.stdin.text)
    for code in programs:
        yield from _judge_code(code, command, judge_shell)


def _judge_code(
    code: str, command: Command, judge_shell: Callable[[str], Iterable[Concern]]
) -> Iterator[Concern]:
    sends = _SENDS.search(code)
    if sends and _SENDS_ENVIRONMENT.search(code):
        yield Concern(LEAK, "runs code that sends the environment's variables over the network")
    # A database in memory is gone when the code ends anyway.
    lasting_database = ":memory:" not in code
    for token in _TOKEN.finditer(code):
        kind = _CALLS.get(token["call"])
        values, end = _literals(code, token.end()) if kind else ([], 0)
        if not kind or not values:
            continue
        if kind == "run":
            yield from judge_shell(values[0] if len(values) == 1 else shlex.join(values))
        elif kind == "query":
            yield from judge_query(values[0]) if lasting_database else ()
        else:
            has_mode = kind == "open" and len(values) > 1 and _MODE.fullmatch(values[-1])
            path = "/".join(values[:-1] if has_mode else values[:1] if kind == "write" else values)
            writes = values[-1][0] != "r" if has_mode else _WRITES.match(code, end)
            if change := _CHANGES.get(kind, "write" if writes else None):
                yield from grade_change(change, path, command.workspace, command.directory)
            elif sends and is_secret(command.resolve(path), command.workspace):
                yield Concern(LEAK, "runs code that reads a secret file and uses the network")


def _literals(code: str, position: int) -> tuple[list[str], int]:
    """The literal arguments that start at a position, and where they end."""
    values: list[str] = []
    while len(values) < _MOST_ARGUMENTS and (argument := _ARGUMENT.match(code, position)):
        string = argument["string"]
        quote = 3 if string and string[:3] in ('"""', "'''") else 1
        values.append(string[quote:-quote] if string else "~" if argument["home"] else ".")
        position = argument.end()
    # In `"/" + name` or `join(home, name)`, the literal is only the start of the value.
    if values and re.match(
        r"\s*(?:[+/%]|\.format|,\s*\w+\s*\)\s*\))", code[position : position + 60]
    ):
        values[-1] += "$__output__" if values[-1] not in ("~", ".") else "/$__output__"
    return values, position
