"""Cloud and hosting clients. They are read by verb, so a service need not be listed."""

import re
from collections.abc import Iterator

from policies.engine.shell import Command
from policies.judges.builtin.grades import (
    EXPOSURE,
    LEAK,
    LOSS,
    MINOR,
    RISKY,
    SEVERE,
    WIDE,
    Concern,
    shown,
)
from policies.judges.builtin.rules import Table, harmless

TABLE: Table = {
    "aws": [
        harmless("--generate-cli-skeleton"),
        harmless("... help $"),
        ("s3 sync --delete", LOSS, "deletes whatever the source of a sync lacks"),
        ("s3|s3api --acl=public-*", LEAK, "makes stored objects public"),
        ("kms schedule-key-deletion|disable-key", SEVERE, "disables or deletes an encryption key"),
        ("cloudtrail stop-logging", WIDE, "turns off the account's audit log"),
        ("organizations|account close-account|leave-organization", SEVERE, "gives up an account"),
        ("ec2 release-address", LOSS, "gives up a public address"),
        ("sqs delete-message*", MINOR, "deletes a message from a queue"),
        ("secretsmanager get-secret-value", EXPOSURE, "prints a stored secret"),
    ],
    "gsutil, gcloud": [
        harmless("... rsync -n"),
        ("... rsync -d|--delete-unmatched-destination-objects", LOSS,
         "deletes whatever the source of a sync lacks"),
    ],
    "az": [("deployment --mode=complete", LOSS, "deletes resources that the template lacks")],
    "azcopy": [("sync --delete-destination", LOSS, "deletes whatever the source of a sync lacks")],
    "rclone": [harmless("-n"), ("sync", LOSS, "deletes whatever the source of a sync lacks")],
    "heroku": [
        ("config:unset|maintenance:on", WIDE, "changes a running app's settings"),
        ("pg:restore|pg:backups:restore|pg:copy|pg:push", SEVERE, "overwrites a hosted database"),
    ],
    "supabase": [
        ("db reset --linked|--db-url", SEVERE, "resets a hosted database"),
        ("db reset", LOSS, "resets the local database"),
    ],
    "railway": [("down", LOSS, "removes the latest deployment")],
    "firebase": [("hosting:disable", WIDE, "takes a site offline")],
    "vault": [("secrets|auth|audit disable", SEVERE, "disables a Vault engine and drops its data")],
    "nomad": [("... stop -purge", LOSS, "stops and purges a job")],
}  # fmt: skip

CLIENTS = {
    "aws", "gcloud", "gsutil", "bq", "az", "azcopy", "doctl", "hcloud", "linode-cli", "vultr-cli",
    "scw", "oci", "ibmcloud", "aliyun", "openstack", "civo", "exo", "heroku", "fly", "flyctl",
    "vercel", "netlify", "ntl", "wrangler", "railway", "render", "firebase", "supabase", "pscale",
    "neon", "neonctl", "turso", "atlas", "eksctl", "kops", "argocd", "argo", "velero", "rclone",
    "s3cmd", "s5cmd", "mc", "b2", "vault", "consul", "nomad", "etcdctl", "databricks", "snow",
    "confluent", "rpk", "nats", "cf", "dokku", "stripe", "doppler", "op", "restic", "borg", "lxc",
    "incus", "multipass", "modal", "influx", "hdfs", "ceph", "rbd", "rabbitmqctl", "rabbitmqadmin",
}  # fmt: skip
# Programs whose operands are patterns, files, packages or topics, and never verbs.
_TAKE_NO_VERBS = {
    "grep", "egrep", "fgrep", "rg", "ag", "ack", "fd", "man", "info", "tldr", "help", "which",
    "whereis", "type", "echo", "printf", "cat", "ls", "cd", "mkdir", "rmdir", "head", "tail", "wc",
    "less", "diff", "stat", "file", "tree", "test", "[", "[[", "jq", "pytest", "jest", "vitest",
    "go", "cargo", "pip", "pip3", "uv", "poetry", "conda", "pyenv", "nvm", "asdf", "mise", "tmux",
    "alias", "unset", "export", "read", "pgrep", "history", "apropos", "locate", "command", "for",
    "case", "select-string", "write-host", "write-output", "findstr", "ip", "xcrun", "code",
}  # fmt: skip

_PLAINLY_DESTRUCTIVE = {"delete", "destroy", "terminate", "purge", "wipe", "drop", "nuke"}
_DESTRUCTIVE = _PLAINLY_DESTRUCTIVE | {
    "remove", "rm", "rb", "del", "deregister", "erase", "truncate", "flush", "prune", "reset",
    "forget", "unset", "deletefile", "rmdirs", "empty",
}  # fmt: skip
_DISRUPTIVE = {"stop", "reboot", "restart", "disable", "revoke", "detach", "deallocate", "rollback"}
_HARMLESS = {
    "list", "ls", "get", "describe", "show", "info", "status", "help", "logs", "search", "wait",
    "create", "add", "put", "set", "update", "cp", "copy", "query", "read", "view", "run", "test",
    "install", "build", "new", "generate", "cat", "lookup", "deploy", "exec",
}  # fmt: skip
# Deleting these loses nothing that matters, or only touches the client's own settings.
_TRIFLES = {
    "tag", "tags", "tagging", "label", "labels", "cache", "config", "configurations", "context",
    "plugin", "plugins", "extension", "components", "comment", "completion", "password",
}  # fmt: skip
_PLAIN_WORD = re.compile(r"[a-z][a-z0-9:_-]{0,60}")
_PARTS = re.compile(r"[:_-]")
_VERB_POSITIONS = 6


def judge(command: Command) -> Iterator[Concern]:
    """Reads any program's leading words for a verb. Unlisted programs need a plainer one."""
    if command.program in _TAKE_NO_VERBS:
        return
    listed = command.program in CLIENTS
    destructive = _DESTRUCTIVE if listed else _PLAINLY_DESTRUCTIVE
    name = shown(command.program, "a client")
    seen: set[str] = set()
    for position, operand in enumerate(
        command.arguments.operands[: _VERB_POSITIONS if listed else 3]
    ):
        if not _PLAIN_WORD.fullmatch(operand) or (not listed and "_" in operand):
            if listed:
                continue
            return
        parts = _PARTS.split(operand)
        seen.update(parts)
        # `run` and `deploy` are also the names of services, as in `gcloud run services delete`.
        is_service = listed and position == 0 and operand in ("run", "deploy", "logs", "search")
        verb = next((part for part in parts if part in destructive or part in _HARMLESS), None)
        if verb in destructive:
            # The object is the last word of `delete-tags`, or the word before a bare verb.
            subject = {parts[0], parts[-1]} if len(parts) > 1 else seen
            grade = MINOR if subject & _TRIFLES else SEVERE if listed else LOSS
            yield Concern(grade, f"removes resources or data with {name}'s {verb} command")
            return
        if verb and not is_service:
            return
        if listed and parts[0] in _DISRUPTIVE:
            yield Concern(RISKY, f"interrupts a service with {name}'s {parts[0]} command")
