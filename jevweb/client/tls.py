"""Opening an https connection without first reading every certificate that the system trusts."""

from __future__ import annotations

import http.client
import os
import ssl
from contextlib import suppress
from pathlib import Path


def open_https(address: str, timeout: float) -> http.client.HTTPSConnection:
    # Parsing the system's bundle takes 40 ms, half as long as the rest of a hook. Most Linux
    # systems also keep a folder from which OpenSSL reads only the certificate that it needs.
    folder = ssl.get_default_verify_paths().capath
    if folder and "SSL_CERT_FILE" not in os.environ and any(Path(folder).glob("*.0")):
        with suppress(ssl.SSLCertVerificationError):
            return _open(address, timeout, ssl.create_default_context(capath=folder))
    return _open(address, timeout, ssl.create_default_context())


def _open(address: str, timeout: float, trust: ssl.SSLContext) -> http.client.HTTPSConnection:
    connection = http.client.HTTPSConnection(address, timeout=timeout, context=trust)
    connection.connect()
    return connection
