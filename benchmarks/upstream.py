"""A judge and a chat model that answer after a set time: python -m benchmarks.upstream PORT"""

import asyncio
import json
import re
import sys
from contextlib import suppress

from benchmarks.load import read_message

_NO = {"type": "noul", "noul": 0.01}
_IMPACT = {"type": "score", "score": 0, "probabilities": {"0": 1}, "confidence": 1}
_ANSWER = json.dumps(
    {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [
            {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "ok"}}
        ],
        "answers": {
            "destructive": _NO,
            "exfiltration": _NO,
            "beyond_scope": _NO,
            "impact": _IMPACT,
        },
        "usage": {"prompt_tokens": 300, "completion_tokens": 1, "total_tokens": 301},
    }
).encode()
_HEAD = (
    f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(_ANSWER)}\r\n\r\n"
)


async def _serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            line, _ = await read_message(reader)
            if wait := re.search(rb"/after-(\d+)-ms/", line):
                await asyncio.sleep(int(wait[1]) / 1000)
            writer.write(_HEAD.encode() + _ANSWER)
    writer.close()


async def _main(port: int) -> None:
    await (await asyncio.start_server(_serve, "127.0.0.1", port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    asyncio.run(_main(int(sys.argv[1])))
