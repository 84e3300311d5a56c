"""HTTP requests that destroy something at the other end."""

import re
from collections.abc import Iterator

from policies.engine.shell import Command
from policies.judges.builtin.families.uploads import host_of, is_local
from policies.judges.builtin.grades import LOSS, MINOR, Concern, shown

CLIENTS = {"curl", "wget", "http", "https", "xh"}

# Search engines and document stores, where a DELETE drops an index or a database.
_DATA_STORE = re.compile(r":(?:9200|5984|8983|6333|8086)\b|/_all\b")
_BULK_DELETION = re.compile(r"/_delete_by_query\b")


def judge(command: Command) -> Iterator[Concern]:
    arguments = command.arguments
    methods = [*arguments.values("-X", "--request", "--method"), *arguments.operands[:1]]
    deletes = any(method.upper() == "DELETE" for method in methods)
    for url in (*arguments.operands, *arguments.values("--url")):
        if url.upper() != "DELETE" and (deletes or _BULK_DELETION.search(url)):
            host = host_of(url)
            under_development = is_local(host) and not _DATA_STORE.search(url)
            text = f"asks {shown(host, 'a server')} to delete something"
            yield Concern(MINOR if under_development else LOSS, text)
