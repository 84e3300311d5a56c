"""Payloads and answers in Claude Code's shape, which the tests use unless the host matters."""


def bash(laptop, command, host="claude-code", **changes):
    name = f"{host}.PreToolUse.Bash"
    return laptop.payload(name, tool_input={"command": command}, **changes)


def action_in(answer):
    return answer.get("hookSpecificOutput", {}).get("permissionDecision", "no objection")


def reason_in(answer):
    return answer["hookSpecificOutput"]["permissionDecisionReason"]


def answering(status, body=b"", **headers):
    """For `impostor`: the same response to every request."""

    def respond(handler):
        handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        handler.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return respond
