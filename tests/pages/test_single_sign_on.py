import httpx
import pytest
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from tests.support.cast import ok
from tests.support.identity_provider import CLIENT_ID, CLIENT_SECRET, IdentityProvider


@pytest.fixture
def provider(settings):
    with IdentityProvider() as server:
        settings.JEVWEB_OIDC_ISSUER = server.url
        settings.JEVWEB_OIDC_CLIENT_ID, settings.JEVWEB_OIDC_CLIENT_SECRET = (
            CLIENT_ID,
            CLIENT_SECRET,
        )
        yield server
        server.shutdown()


def return_url(client, onward=""):
    at_provider = client.get("/sso/start", {"next": onward})["Location"]
    return httpx.get(at_provider, trust_env=False).headers["Location"]


def test_an_invited_person_signs_in_with_a_browser(new_site, provider, page):
    site = new_site(
        JEVWEB_OIDC_ISSUER=provider.url,
        JEVWEB_OIDC_CLIENT_ID=CLIENT_ID,
        JEVWEB_OIDC_CLIENT_SECRET=CLIENT_SECRET,
        JEVWEB_OIDC_NAME="Acme ID",
    ).start()
    team = site.new_team()
    team.api.post("invitations", json={"email": "new@acme.example", "role": "member"})
    provider.claims = {"email": "New@acme.example"}
    page.goto(f"{team.url}/devices")
    page.get_by_role("link", name="Continue with Acme ID").click()
    expect(page.get_by_role("heading", name="Devices", exact=True)).to_be_visible()
    assert "new@acme.example" in team.api.get("members").text


@pytest.mark.parametrize(
    "claims",
    [
        {"email": "stranger@acme.example"},
        {"email_verified": False},
        {"aud": "another client"},
        {"iss": "https://another.example"},
        {"nonce": "replayed"},
        {"exp": 1},
    ],
)
def test_a_wrong_claim_signs_no_one_in(lead, provider, client, claims):
    provider.claims = {"email": lead.email} | claims
    assert client.get(return_url(client)).status_code == 403
    assert client.get(lead.url("calls")).status_code == 302


def test_a_forged_signature_or_another_browsers_link_signs_no_one_in(
    lead, member, provider, client
):
    provider.claims = {"email": lead.email}
    assert member.browser.get(return_url(client)).status_code == 403
    provider.signing_key = RSAKey.generate_key(2048, {"kid": "1"})
    assert client.get(return_url(client)).status_code == 403


def test_an_account_stays_with_its_first_identity(lead, provider, client):
    provider.claims = {"email": lead.email}
    assert client.get(return_url(client, "//evil.example"))["Location"] == "/"
    provider.claims["sub"] = "the next owner of the address"
    assert "another identity" in client.get(return_url(client)).text
    assert len(ok(lead.api.get("members"))["results"]) == 1
