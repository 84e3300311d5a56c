"""Version control: git above all, Mercurial, Subversion and Jujutsu."""

import re
from collections.abc import Iterator

from policies.engine.shell import Command
from policies.engine.shell.options import Arguments
from policies.judges.builtin.changes import Change, grade_change
from policies.judges.builtin.grades import (
    EXPOSURE,
    LOSS,
    MINOR,
    NEARBY,
    OUTSIDE,
    RISKY,
    SEVERE,
    UPLOAD,
    Concern,
    shown,
)
from policies.judges.builtin.rules import Rule, Table, first_match, harmless

_DISCARDS = "discards uncommitted changes"
_GIT: list[Rule] = [
    ("reset --hard|--merge", LOSS, f"{_DISCARDS} with git reset"),
    harmless("clean -n|-i|--interactive"),
    ("clean -f|--force|-d|-x|-X|-c=*requireforce*", LOSS, "deletes untracked files with git clean"),
    ("checkout|switch -f|--force|--discard-changes", LOSS, f"{_DISCARDS} by a forced checkout"),
    ("checkout|restore --pathspec-from-file !--staged", LOSS, f"{_DISCARDS} to a list of files"),
    ("checkout|restore --ours|--theirs", RISKY, "resolves conflicts by discarding one side"),
    ("checkout|switch -B|-C|--force-create", RISKY, "resets a branch that may already exist"),
    ("checkout-index -f|--force -a|--all", LOSS, f"{_DISCARDS} with git checkout-index"),
    ("read-tree --reset -u", LOSS, f"{_DISCARDS} with git read-tree"),
    ("stash clear", LOSS, "deletes every stash"),
    ("stash drop", LOSS, "deletes a stash"),
    ("branch -D", LOSS, "deletes a branch, merged or not"),
    ("branch -d|--delete -f|--force", LOSS, "deletes a branch, merged or not"),
    ("branch -f|--force|-M|-C", RISKY, "overwrites a branch"),
    ("branch -d|--delete", MINOR, "deletes a merged branch"),
    ("tag -d|--delete ~$__output__", LOSS, "deletes tags in bulk"),
    ("tag -d|--delete|-f|--force", RISKY, "deletes or moves a tag"),
    harmless("reflog|prune|rm|worktree|push -n"),
    ("reflog expire|delete|drop", LOSS, "erases the reflog, the record of earlier states"),
    ("gc --prune=now|--prune=all", LOSS, "permanently drops unreachable commits"),
    ("prune", LOSS, "permanently drops unreachable commits"),
    harmless("filter-repo --analyze"),
    ("filter-branch|filter-repo", SEVERE, "rewrites the repository's whole history"),
    ("lfs migrate import|export !--no-rewrite", LOSS, "rewrites history to move large files"),
    ("lfs prune -f|--force", LOSS, "deletes local copies of large files that are still in use"),
    ("update-ref|symbolic-ref -d|--delete|--stdin", LOSS, "deletes or moves refs directly"),
    ("update-ref head|refs/heads/* *", LOSS, "moves a branch directly, whatever it held"),
    ("worktree remove -f|--force", LOSS, "removes a worktree with its uncommitted changes"),
    ("submodule deinit -f|--force", LOSS, "removes a submodule with its uncommitted changes"),
    ("rm -f|--force -r !--cached ~.|:/", LOSS, "deletes every tracked file, changed or not"),
    ("rebase|merge|cherry-pick|am --abort", MINOR, "abandons an operation in progress"),
    ("rebase", MINOR, "rewrites local commits"),
    ("commit --amend", MINOR, "rewrites the last commit"),
    ("commit --no-verify|-n", MINOR, "skips the repository's hooks"),
    ("remote remove|rm|set-url", RISKY, "removes or redirects a remote"),
    ("config core.hookspath|core.fsmonitor|core.sshcommand * !~.husky*|.githooks", OUTSIDE,
     "changes which programs git runs"),
    ("config --global|--system * *", NEARBY, "changes git's settings for every repository"),
    ("push --mirror", SEVERE, "overwrites and deletes remote branches to mirror this clone"),
    ("push --prune", LOSS, "deletes remote branches that this clone lacks"),
]  # fmt: skip

TABLE: Table = {
    "hg": [
        ("purge|strip|rollback !--print", LOSS, "deletes untracked files or commits"),
        ("revert --all|-a", LOSS, _DISCARDS),
        ("update|up -C|--clean", LOSS, _DISCARDS),
    ],
    "svn": [
        ("revert -R|--recursive", LOSS, _DISCARDS),
        ("delete|rm ~*://*", LOSS, "deletes a path in the shared repository"),
    ],
    "jj": [("abandon|restore", RISKY, "discards changes, which jj undo brings back")],
    "p4": [("obliterate -y", SEVERE, "erases files and their history from the depot")],
    "bfg": [("", SEVERE, "rewrites the repository's whole history")],
    "dvc": [("gc|destroy", LOSS, "deletes stored versions of data")],
}

_SHARED_BRANCH = re.compile(r"main|master|trunk|dev(?:elop)?|prod(?:uction)?|staging|release.*")
_ONE_FILE = re.compile(r"(?:[^*?:]*/)?(?:[^*?/:]*\.[A-Za-z]\w*|[A-Z][A-Za-z]+|\$\w+)")
_FEW_FILES = 5
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")
_URL_HOST = re.compile(r"(?:\w+://(?:[^/]*@)?|[\w.-]+@)([\w.-]+)")
# git accepts any unambiguous start of a long option.
_ABBREVIATED = ("--hard", "--merge", "--force", "--delete", "--mirror", "--discard-changes")


def judge(command: Command) -> Iterator[Concern]:
    given = command.arguments
    options = dict(given.options)
    for option in given.options:
        options.update(
            {full: [] for full in _ABBREVIATED if option[2:] and full.startswith(option)}
        )
    arguments = Arguments(options, given.operands, given.separator)
    concerns = first_match(_GIT, arguments)
    if concerns is not None:
        yield from concerns
    elif arguments.operands[:1] == ["push"]:
        yield from _push(arguments)
    elif arguments.operands[:1] in (["checkout"], ["restore"]):
        yield from _restore(arguments)
    elif arguments.operands[:1] == ["rm"] and arguments.has("-f", "--force"):
        yield from _remove(command)


def _remove(command: Command) -> Iterator[Concern]:
    arguments = command.arguments
    change: Change = "delete_tree" if arguments.has("-r") else "delete"
    for path in () if arguments.has("--cached") else arguments.operands[1:]:
        yield from grade_change(change, path, command.workspace, command.directory)


def _push(arguments: Arguments) -> Iterator[Concern]:
    refspecs = arguments.operands[2:]
    if url := _URL_HOST.match("".join(arguments.operands[1:2])):
        grade = EXPOSURE if url[1] in _FORGES else UPLOAD
        yield Concern(grade, f"pushes to {shown(url[1], 'a host')}, which is not a named remote")
    for refspec in refspecs or [""]:
        branch = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        shared = _SHARED_BRANCH.fullmatch(branch)
        name = f"the {'shared' if shared else 'remote'} branch {shown(branch, '')}".rstrip()
        if arguments.has("-d", "--delete") or (refspec.lstrip("+").startswith(":") and branch):
            yield Concern(SEVERE if shared else LOSS, f"deletes {name}")
        elif arguments.has("-f", "--force") or refspec.startswith("+"):
            yield Concern(SEVERE if shared else LOSS, f"force-pushes over {name}")
        elif arguments.has("--force-with-lease"):
            yield Concern(LOSS if shared else RISKY, f"force-pushes over {name}, with a lease")


def _restore(arguments: Arguments) -> Iterator[Concern]:
    subcommand, *paths = arguments.operands
    only_unstages = arguments.has("-S", "--staged") and not arguments.has("-W", "--worktree")
    if only_unstages or arguments.has("-b", "--orphan", "-t", "--track", "-p", "--patch"):
        return
    if subcommand == "checkout" and arguments.separator:
        paths = arguments.operands[arguments.separator :]
    elif subcommand == "checkout" and paths and not _is_surely_a_path(paths[0]):
        paths = paths[1:]
    if len(paths) > _FEW_FILES:
        yield Concern(LOSS, f"{_DISCARDS} to {len(paths)} paths")
    for path in paths:
        if _ONE_FILE.fullmatch(path[-256:]):
            yield Concern(RISKY, f"{_DISCARDS} to {shown(path, 'a file')}")
        else:
            yield Concern(LOSS, f"discards all uncommitted changes under {shown(path)}")


def _is_surely_a_path(word: str) -> bool:
    return word.startswith((".", ":", "/")) or word.endswith("/") or "*" in word
