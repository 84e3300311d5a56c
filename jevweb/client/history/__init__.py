"""The calls in the history that hosts keep on this machine. One module per host."""

from jevweb.client.history.base import History
from jevweb.client.history.claude_code import ClaudeCodeHistory
from jevweb.client.history.codex import CodexHistory
from jevweb.client.history.pi import PiHistory

HISTORIES: dict[str, type[History]] = {
    history.host: history for history in (ClaudeCodeHistory, CodexHistory, PiHistory)
}
