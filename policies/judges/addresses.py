"""Where jevweb may send a request: https and a public address, unless the operator says so."""

from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_HOW_TO_ALLOW = "The server's operator can allow this host with JEVWEB_PRIVATE_HOSTS."


class RefusedAddressError(Exception):
    pass


def check_url(url: str, private_hosts: Collection[str]) -> httpx.URL:
    """Refuse what the URL alone shows to be wrong. Names are checked when they are resolved."""
    try:
        parsed = httpx.URL(url)
        host = parsed.host
    except (httpx.InvalidURL, UnicodeError):
        raise RefusedAddressError("This is not a valid URL.") from None
    if parsed.scheme not in ("http", "https") or not host or not 0 < (parsed.port or 1) < 65536:
        raise RefusedAddressError("Give a full URL that starts with https://.")
    if parsed.userinfo:
        raise RefusedAddressError("Leave the user name and password out of the URL.")
    if host in private_hosts:
        return parsed
    if parsed.scheme != "https":
        raise RefusedAddressError(f"The URL must use https. {_HOW_TO_ALLOW}")
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        raise private_address(host)
    try:
        literal = ip_address(host)
    except ValueError:
        return parsed
    if not is_public(literal):
        raise private_address(host)
    return parsed


def private_address(host: str) -> RefusedAddressError:
    return RefusedAddressError(f"{host} is not a public address. {_HOW_TO_ALLOW}")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        # These forms reach the IPv4 address that they carry, whatever `is_global` says.
        carried = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            carried = IPv4Address(address.packed[-4:])
        if carried:
            return is_public(carried)
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast
