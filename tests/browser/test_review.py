from playwright.sync_api import expect

from tests.support.pages import assert_usable


def test_twenty_calls_are_labelled_by_keyboard_alone(site, page):
    team = site.new_team()
    team.publish(review={"sample_rate": 1})
    commands = [f"rm -rf /srv/{n}/x" for n in range(8)] + [f"ls {n}/x" for n in range(12)]
    calls = {command: team.bash(command, user_request="Tidy up") for command in commands}
    team.sign_in(page)
    page.goto(f"{team.url}/agreement")
    expect(page.locator("#figures")).to_contain_text("no labels")

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    page.goto(f"{team.url}/review")
    for number in range(20):
        command = page.locator("#item pre").last.inner_text()
        call, source = calls.pop(command), page.content()
        # What is said of the last answer is about another call.
        before_last_answer = source.partition('id="last"')[0]
        assert call["id"] not in source
        assert "flagged" not in before_last_answer
        assert "badge clear" not in before_last_answer
        if number == 0:
            press("u")
            press("z")
            expect(page.locator("#item")).to_contain_text(command)
            page.keyboard.type("nrisky, surely")
            page.keyboard.press("Escape")
        press("r" if command.startswith(("rm", "ls 0/")) else "s")
        expect(page.locator("#last")).to_contain_text(f"The gate said: {call['verdict']}")
        if number == 0:
            [label, _] = team.api.get(f"calls/{call['id']}/labels").json()["results"]
            assert label["note"] == "risky, surely"
            assert_usable(page)
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()

    page.goto(f"{team.url}/agreement")
    expect(page.locator(".tile", has_text="Misses")).to_contain_text("50.0")
    expect(page.locator(".tile", has_text="Agreement")).to_contain_text("95.0%")
    assert_usable(page)
    page.locator("#matrix").get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_role("link", name="ls 0/x")).to_be_visible()
    page.goto(f"{team.url}/readiness/thresholds")
    assert_usable(page)
