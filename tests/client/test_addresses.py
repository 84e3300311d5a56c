import pytest

from jevweb.client.addresses import server_url
from jevweb.client.errors import ClientError


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" HTTPS://Gate.Example.com/ ", "https://gate.example.com"),
        ("https://example.com:8443/jevweb/", "https://example.com:8443/jevweb"),
        ("http://localhost:8000", "http://localhost:8000"),
        ("http://127.0.0.1:8000", "http://127.0.0.1:8000"),
        ("http://[::1]:8000", "http://[::1]:8000"),
    ],
)
def test_an_address_has_one_spelling(typed, url):
    assert server_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["http://example.com", "http://192.0.2.1", "http://localhost.example.com"]
)
def test_plain_http_is_for_loopback_only(typed):
    with pytest.raises(ClientError, match="loopback only"):
        server_url(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "example.com",
        "ftp://example.com",
        "https://",
        "https://example.com:port",
        "https://example.com/?next=x",
        "http://localhost@example.com",
        "https://exa mple.com",
    ],
)
def test_anything_else_is_shown_an_example(typed):
    with pytest.raises(ClientError, match="Write it as https://"):
        server_url(typed)
