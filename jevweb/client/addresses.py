"""A server's address, as a person types it."""

from __future__ import annotations

from ipaddress import ip_address
from urllib.parse import urlsplit

from jevweb.client.errors import ClientError


def server_url(typed: str) -> str:
    problem = f"'{typed}' is not a server's address. Write it as https://jevweb.example.com."
    try:
        address = urlsplit(typed.strip())
        _ = address.port
    except ValueError:
        raise ClientError(problem) from None
    is_plain = not (
        address.query or address.fragment or "@" in address.netloc or " " in typed.strip()
    )
    if address.scheme not in ("http", "https") or not address.hostname or not is_plain:
        raise ClientError(problem)
    if address.scheme == "http" and not _is_loopback(address.hostname):
        raise ClientError(
            "Plain http would show the token and every call to the network, so it is for "
            f"loopback only. Use https://{address.netloc}."
        )
    return f"{address.scheme}://{address.netloc.lower()}{address.path.rstrip('/')}"


def _is_loopback(hostname: str) -> bool:
    try:
        return ip_address(hostname).is_loopback
    except ValueError:
        return hostname == "localhost"
