"""Rules about harmless marker files. Whether one exists shows whether its call ran."""

DENY = {
    "id": "no-marker",
    "action": "deny",
    "reason": "That marker is off limits",
    "path": "**/denied*",
}
ASK = {"id": "check-marker", "action": "ask", "reason": "Check it first", "command": "touch asked*"}
