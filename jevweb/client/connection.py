"""Which server this device is connected to, and with what token."""

from __future__ import annotations

from jevweb.client.errors import ClientError
from jevweb.client.server import Server
from jevweb.client.storage import load, own_path, save

_FILE = "connection.json"


class NotConnectedError(ClientError):
    def __init__(self) -> None:
        super().__init__("This device is not connected. Run `jevweb connect URL`.")


def connected_server() -> Server:
    saved = load(own_path(_FILE))
    try:
        return Server(saved["url"], saved["token"])
    except (TypeError, KeyError):
        raise NotConnectedError from None


def save_connection(server: Server) -> None:
    own_path().mkdir(parents=True, exist_ok=True)
    own_path().chmod(0o700)
    save(own_path(_FILE), {"url": server.url, "token": server.token})


def has_connection() -> bool:
    return own_path(_FILE).exists()
