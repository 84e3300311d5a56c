import pytest


@pytest.fixture
def team(site):
    return site.new_team()


@pytest.fixture
def jevweb_policy(site, team, tmp_path):
    environment = site.env | {"JEVWEB_API_TOKEN": team.api_token}
    return lambda *arguments: site.run("policy", *arguments, env=environment, cwd=tmp_path)


def test_pull_edit_check_push(team, jevweb_policy, tmp_path):
    file = tmp_path / "policy.yaml"
    team.bash("git reset --hard # \x1b[2J")
    assert jevweb_policy("pull", file.name).returncode == 0
    edited = "# Ours.\n" + file.read_text().replace("mode: shadow", "mode: enforce")
    file.write_text(edited, encoding="utf-8-sig", newline="\r\n")

    checked = jevweb_policy("check", file.name).stdout
    assert 'mode: "shadow" -> "enforce"' in checked
    assert "stricter: 1\n    git reset --hard # \\x1b[2J" in checked
    assert "version 1" in jevweb_policy("push", file.name, "--based-on", "7").stderr
    assert "Published version 2" in jevweb_policy("push", file.name, "--reason", "Go.").stdout
    assert "No change" in jevweb_policy("push", file.name).stdout
    jevweb_policy("pull", file.name)
    assert "# Ours." in file.read_text()
    assert team.api.get("policy/versions").json()["results"][0]["reason"] == "Go."


def test_the_servers_objection_has_its_line_too(jevweb_policy, tmp_path):
    (tmp_path / "p.yaml").write_text("mode: shadow\njudges:\n  primary: jev\n")
    result = jevweb_policy("push", "p.yaml")
    assert result.returncode == 1
    assert result.stderr.startswith("p.yaml: line 3, judges.primary: This team has no judge")


def test_check_needs_no_server_and_a_token_needs_https(site, jevweb_policy, tmp_path):
    (tmp_path / "p.yaml").write_text("{}")
    assert "valid" in site.run("policy", "check", "p.yaml", env={}, cwd=tmp_path).stdout
    assert "https" in jevweb_policy("pull", "--url", "http://jevweb.example").stderr
