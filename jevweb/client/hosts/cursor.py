"""Cursor, from its documentation. None of this has been run against the real host."""

from __future__ import annotations

from pathlib import Path

from jevweb.client.events import Advice, Call, Decision, Output
from jevweb.client.hosts.base import Host, as_arguments, decoded, filled, text_at
from jevweb.client.json_objects import JsonObject
from jevweb.client.last_known import HOST_TIMEOUT_SECONDS


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    prompt_event = "beforeSubmitPrompt"
    # It sees every tool. The narrower events would send each shell call a second time, so
    # `connect` leaves them out, but they are answered for those who register them.
    before_event = "preToolUse"
    after_events = ("postToolUse", "postToolUseFailure")
    other_spellings = {
        "beforeShellExecution": "preToolUse",
        "beforeMCPExecution": "preToolUse",
        "beforeReadFile": "preToolUse",
        "UserPromptSubmit": "beforeSubmitPrompt",
        "PreToolUse": "preToolUse",
        "PostToolUse": "postToolUse",
        "PostToolUseFailure": "postToolUseFailure",
    }
    required_settings = {"version": 1}
    note = "Cursor support is built from its documentation, and is untested."

    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def hooks_file(self) -> Path:
        return self.folder() / "hooks.json"

    def hook_entry(self, command: str) -> JsonObject:
        return {"command": command, "timeout": HOST_TIMEOUT_SECONDS}

    def run_id(self, payload: JsonObject) -> str | None:
        return text_at(payload, "conversation_id")

    def read_call(self, payload: JsonObject) -> Call:
        event = payload.get("hook_event_name")
        if event == "beforeShellExecution":
            tool, arguments = "Shell", {"command": payload["command"]}
        elif event == "beforeReadFile":
            tool, arguments = "Read", {"file_path": payload["file_path"]}
        else:
            prefix = "MCP:" if event == "beforeMCPExecution" else ""
            tool, arguments = prefix + payload["tool_name"], as_arguments(payload.get("tool_input"))
        workspace = next(iter(payload.get("workspace_roots") or ()), None)
        return Call(
            tool,
            arguments,
            call_id=text_at(payload, "tool_use_id"),
            cwd=text_at(payload, "cwd") or workspace,
            started_in=workspace,
            # The other events ignore an ask.
            can_ask=event == "beforeShellExecution",
        )

    def read_output(self, payload: JsonObject) -> Output | None:
        if payload.get("failure_type") == "permission_denied":
            return None
        if "tool_output" not in payload:
            return Output(payload.get("error_message"), is_error=True, replaceable=False)
        output = decoded(payload["tool_output"])
        failed = isinstance(output, dict) and bool(output.get("exitCode"))
        return Output(output, failed, replaceable=payload["tool_name"].startswith("MCP:"))

    def no_objection(self, event: str) -> JsonObject:
        # Cursor has no way to say nothing: silence can block. Its "allow" is reported to keep
        # its own permission prompt.
        if event == self.before_event:
            return {"permission": "allow"}
        return {"continue": True} if event == self.prompt_event else {}

    def answer_call(self, decision: Decision) -> JsonObject:
        if decision.action == "allow":
            return self.no_objection(self.before_event)
        # Reports differ on which of the two reaches the model.
        messages = dict.fromkeys(("user_message", "agent_message"), decision.message)
        return {"permission": decision.action, **messages}

    def answer_output(self, event: str, advice: Advice) -> JsonObject:
        return filled(additional_context=advice.notice, updated_mcp_tool_output=advice.replacement)

    def sample_call(self, command: str, run_id: str, cwd: str) -> JsonObject:
        call = {"tool_name": "Shell", "tool_input": {"command": command}}
        return {"conversation_id": run_id, "workspace_roots": [cwd], **call}


HOST = Cursor()
