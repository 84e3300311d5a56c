from playwright.sync_api import expect

from tests.client.answers import bash


def test_an_outage_shows_as_a_gap(laptop, own_site, page):
    team = own_site.new_team()
    team.publish(mode="enforce")
    laptop.connect(own_site.url, team.agent_token, "codex")

    own_site.stop()
    for command in ("ls", "pwd"):
        laptop.hook("codex", bash(laptop, command, "codex"))
    own_site.start()
    laptop.hook("codex", bash(laptop, "date", "codex"))

    team.sign_in(page)
    page.goto(f"{team.url}/devices")
    row = page.get_by_role("row").filter(has_text="codex")
    expect(row).to_contain_text("2 calls with no decision, 2 allowed")
