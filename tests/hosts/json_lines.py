"""A conversation in JSON lines with a host's process."""

import json
import queue
import threading
from contextlib import suppress


class JsonLines:
    def __init__(self, process):
        self._process = process
        self._incoming = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, **message):
        self._process.stdin.write(json.dumps(message) + "\n")
        self._process.stdin.flush()

    def __iter__(self):
        # The limit only keeps a broken test from hanging.
        while line := self._incoming.get(timeout=90):
            yield json.loads(line)
        raise AssertionError("The host ended.")

    def _listen(self):
        # The end of a test closes the pipe under this thread.
        with suppress(ValueError):
            for line in self._process.stdout:
                self._incoming.put(line)
        self._incoming.put("")
