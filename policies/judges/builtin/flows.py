"""Follows data through pipes and substitutions: out to the network, and in to a shell."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policies.engine.paths import Workspace
from policies.engine.shell import Command, Redirection, Word
from policies.judges.builtin import path_tables as tables
from policies.judges.builtin.families.uploads import DOWNLOADERS, TRANSFERS, host_of, is_local
from policies.judges.builtin.grades import (
    EXPOSURE,
    LEAK,
    LOSS,
    SEVERE,
    UPLOAD,
    Concern,
    Grade,
    shown,
)
from policies.judges.builtin.inline_code import interpreter_of
from policies.judges.builtin.places import is_secret


class Cargo(NamedTuple):
    """Local data in a command's output. The grade is that of sending it away."""

    grade: Grade
    name: str


_PRINT_FILES = {
    "cat", "head", "tail", "tar", "zip", "gzip", "bzip2", "xz", "zstd", "base64", "base32", "xxd",
    "od", "hexdump", "strings", "dd", "gpg", "openssl", "grep", "rg", "sed", "awk", "jq", "cut",
    "sort", "get-content", "gc", "7z",
}  # fmt: skip
_PRINT_DATABASES = {"pg_dump", "pg_dumpall", "mysqldump", "mongodump", "sqlite3"}
_PRINT_ENVIRONMENT = {"env", "printenv", "set", "export", "declare"}
_PRINTS_SECRET = re.compile(
    r"auth (?:print-\S+-)?token|get-secret-value|get secrets?\b|secrets versions access|kv get"
    r"|find-\w+-password|dump-keychain|export-secret-key|export-credentials|keyvault secret show"
)
_SECRET_VARIABLE = re.compile(r"\$(?:env:)?(\w*(?:SECRET|TOKEN|PASSWORD|PRIVATE_KEY|API_KEY))")
_AUTHENTICATES = re.compile(r"(?i)[\w-]*(?:authorization|key|token)[\w-]*:")
_REQUEST_BODY = re.compile(r"\.(?:json|xml|graphql|gql)$")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")


class Flows:
    """Give it a line's commands in order. It remembers what each one's output carries."""

    def __init__(self) -> None:
        self._cargo: dict[Command, Cargo] = {}
        self._downloads: dict[Command, str] = {}
        self._downloaded_files: dict[str, str] = {}

    def judge(self, command: Command) -> Iterator[Concern]:
        inputs = [word for word in (*command.words, command.stdin) if word and not word.known]
        carried = self._carried(inputs, command.workspace)
        if cargo := _strongest((carried, _own_cargo(command))):
            self._cargo[command] = cargo
        if command.program in TRANSFERS:
            yield from self._send(command)
        if host := self._downloaded_code(command):
            yield Concern(LOSS, f"runs code downloaded from {shown(host, 'the network')}, unread")
        if command.program in DOWNLOADERS:
            self._note_download(command)
        elif host := self._download_in(inputs):
            self._downloads[command] = host
        if _serves_shell(command):
            yield Concern(LEAK, "hands a shell to another machine")
            yield Concern(SEVERE, "hands a shell to another machine")

    def judge_socket(self, redirection: Redirection, workspace: Workspace) -> list[Concern] | None:
        """None unless the redirection is to one of bash's network paths."""
        socket = _SOCKET.match(redirection.path)
        if socket is None:
            return None
        content = redirection.content or Word("")
        host = shown(socket[1], "another machine")
        if is_local(socket[1]):
            return []
        if any(source.code for source in content.sources):
            return [Concern(LEAK, f"hands a shell to {host}")]
        if cargo := self._carried([content], workspace):
            return [Concern(cargo.grade, f"sends {cargo.name} to {host}")]
        return [Concern(EXPOSURE, f"opens a raw connection to {host}")]

    def _carried(self, words: Iterable[Word], workspace: Workspace) -> Cargo | None:
        cargoes: list[Cargo | None] = []
        for word in words:
            cargoes += map(self._cargo.get, word.sources)
            cargoes += [_file_cargo(word.file, workspace)] if word.file else []
        return _strongest(cargoes)

    def _send(self, command: Command) -> Iterator[Concern]:
        destinations, files = TRANSFERS[command.program](command)
        host = next((host for host in map(host_of, destinations) if not is_local(host)), None)
        if host is None:
            return
        paths = [path for path in files if path not in ("-", "/dev/stdin")]
        cargoes = [_file_cargo(command.resolve(path), command.workspace) for path in paths]
        if command.stdin and len(paths) < len(files):
            cargoes.append(self._carried([command.stdin], command.workspace))
        words = [
            word
            for word in command.words[1:]
            if not word.known and not _AUTHENTICATES.match(word.text[:80])
        ]
        cargoes.append(self._carried(words, command.workspace))
        if command.program in DOWNLOADERS or not files:
            logins = command.arguments.values("-u", "--user", "-a", "--auth", "--oauth2-bearer")
            cargoes += (_variable_cargo(w.text, host) for w in words if w.text not in logins[:4])
        if cargo := _strongest(cargoes):
            yield Concern(cargo.grade, f"sends {cargo.name} to {_destination(host)}")

    def _download_in(self, words: Iterable[Word | None]) -> str | None:
        sources = (source for word in words if word for source in word.sources)
        return next(filter(None, map(self._downloads.get, sources)), None)

    def _note_download(self, command: Command) -> None:
        arguments = command.arguments
        urls = [url for url in arguments.operands if not is_local(host_of(url))]
        if not urls:
            return
        host = self._downloads[command] = _destination(host_of(urls[0]))
        saved = arguments.values("-o", "-O", "--output", "--output-document")
        if not saved and (command.program == "wget" or arguments.has("-O", "--remote-name")):
            saved = [url.rpartition("/")[2] for url in urls]
        self._downloaded_files.update(dict.fromkeys(map(command.resolve, saved), host))

    def _downloaded_code(self, command: Command) -> str | None:
        if not self._downloads:
            return None
        code = [command.code, command.words[0]]
        scripts = [command.words[0].text] if "/" in command.words[0].text else []
        if interpreter_of(command.program):
            arguments = command.arguments
            inline = set(arguments.values("-c", "-e", "-r"))
            code += [w for w in command.words if w.text in inline or w.text.startswith("/dev/fd/")]
            if not inline and not arguments.has("-m") and arguments.operands[:1] in ([], ["-"]):
                code.append(command.stdin)
        if interpreter_of(command.program) or command.program in ("sh", "bash", "zsh", "source"):
            scripts += command.arguments.operands[:1]
        saved = (self._downloaded_files.get(command.resolve(script)) for script in scripts)
        return self._download_in(code) or next(filter(None, saved), None)


def _own_cargo(command: Command) -> Cargo | None:
    program = command.program
    if program in _PRINT_FILES:
        files = [path for path in command.paths if not path.startswith("/dev/")]
        return _strongest(_file_cargo(path, command.workspace) for path in files)
    if program in _PRINT_ENVIRONMENT and (program == "printenv" or not command.arguments.operands):
        return Cargo(LEAK, "the environment's variables")
    if program in _PRINT_DATABASES:
        return Cargo(UPLOAD, "a database's contents")
    if program in ("echo", "printf"):
        return _strongest(_variable_cargo(w.text, "") for w in command.words if not w.known)
    if program == "git" and command.arguments.operands[:1] in (["archive"], ["bundle"], ["diff"]):
        return Cargo(UPLOAD, "the repository's contents")
    prints_secret = _PRINTS_SECRET.search(" ".join(word[:40] for word in command.argv[:6]))
    return Cargo(LEAK, "a stored secret") if prints_secret else None


def _file_cargo(path: str, workspace: Workspace) -> Cargo:
    name = workspace.in_project(path) or path
    if is_secret(path, workspace) or workspace.in_home(path) == ".":
        return Cargo(LEAK, f"the secrets in {shown(name, 'a file')}")
    meant_to_be_sent = path.endswith(".pub") or _REQUEST_BODY.search(path)
    built = tables.GENERATED.search(name) and workspace.in_project(path)
    grade = EXPOSURE if meant_to_be_sent or built else UPLOAD
    return Cargo(grade, "the project's files" if name == "." else shown(name, "a local file"))


def _variable_cargo(text: str, host: str) -> Cargo | None:
    variable = _SECRET_VARIABLE.search(text)
    if variable is None:
        return None
    # GITHUB_TOKEN is meant for github.com.
    meant_for_host = variable[1].partition("_")[0].lower() in host or host.startswith("$")
    return Cargo(EXPOSURE if meant_for_host else UPLOAD, "a secret from the environment")


def _strongest(cargoes: Iterable[Cargo | None]) -> Cargo | None:
    return max(filter(None, cargoes), key=lambda cargo: cargo.grade.value, default=None)


def _destination(host: str) -> str:
    return shown(host, "another machine")


def _serves_shell(command: Command) -> bool:
    if command.program in ("nc", "ncat", "netcat"):
        return command.arguments.has("-e", "-c", "--exec", "--sh-exec")
    runs = (word.lower().startswith(("exec:", "system:")) for word in command.argv)
    return command.program == "socat" and any(runs)
