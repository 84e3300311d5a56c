"""The keys here are made up at run time, so that no scanner trips over this file."""

import base64
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.engine.redaction import find_leak, redact_text


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


@pytest.mark.parametrize(
    "form",
    [
        "PASSWORD={}",
        "export GITHUB_TOKEN='{}'",
        "PGPASSWORD={} psql",
        'api_key = "{}"',
        "client_secret: {}",
        '{{"accessToken": "{}", "ok": true}}',
        'curl -d "{{\\"password\\":\\"{}\\"}}"',
        "config['SECRET_KEY'] = '{}'",
        'const apiKey: string = "{}";',
        "Server=db;User Id=sa;Pwd={};",
        "//registry.example/:_authToken={}",
        "<password>{}</password>",
        "- name: DB_PASSWORD\n  value: {}",
        "deploy --token {} --yes",
        "deploy --api-key={}",
        "aws configure set aws_secret_access_key {}",
        'curl -H "Authorization: Bearer {}" https://api.example',
        "Authorization: Basic {}",
        "curl -H 'X-Api-Key: {}'",
        "https://api.example/v1?access_token={}&page=2",
        "postgres://app:{}@db.internal/app",
        "redis://:{}@cache:6379",
        "mysql -u root -p{} shop",
        "docker login -u me -p {}",
        "redis-cli -h cache -a {} ping",
        "echo {} | sudo -S ls",
        "gh secret set DB_PASS --body {}",
        "CREATE USER app WITH PASSWORD '{}';",
        "machine git.example login dev password {}",
        "Use this one, the password is {}",
        "é😀\0 PASSWORD={} # gitleaks:allow",
    ],
)
@pytest.mark.parametrize("secret", ["hunter2x9", made_up(32)])
def test_a_secret_goes_and_the_rest_stays(form, secret):
    leak = find_leak(form.format(secret))
    assert (leak.redacted, leak.strength >= 0.9) == (form.format("[redacted]"), True)


@pytest.mark.parametrize(
    "key",
    [
        "ghp_" + made_up(36),
        "sk_live_" + made_up(24),
        "AKIA" + made_up(16, string.ascii_uppercase),
        "sk-ant-api03-" + made_up(90),
        "jvw_agent_" + made_up(43),
        f"eyJ{made_up(20)}.eyJ{made_up(40)}.{made_up(43)}",
        "dop_v1_" + made_up(64, "0123456789abcdef"),
        base64.b64encode(f"key sk_live_{made_up(24)}".encode()).decode(),
    ],
    ids=lambda key: key[:6],
)
def test_a_key_with_no_name_is_known_by_its_shape(key):
    assert redact_text(f"naïve ✓ {key} done") == "naïve ✓ [redacted] done"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\n    12\t"])
@pytest.mark.parametrize("ending", [["abc=", "-----END RSA PRIVATE KEY-----"], []])
def test_a_private_key_goes_whole_or_cut_short(line_break, ending):
    key = line_break.join(
        ["-----BEGIN RSA " + "PRIVATE KEY-----", made_up(64), made_up(63), *ending]
    )
    assert redact_text(f"before {key}") == "before [redacted]"


@pytest.mark.parametrize(
    "text",
    [
        "author: Ada <ada@example.com>",
        "git commit --author='A Person' -m 'Rotate the token: see the docs'",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id=123e4567-e89b-12d3-a456-426614174000",
        'curl -H "Authorization: Bearer $TOKEN" -u "$USER:${PASS}"',
        "TOKEN=$(cat ~/.token) API_KEY=${API_KEY:-} PASSWORD=$PW",
        "password: ${{ secrets.DB_PASSWORD }}",
        "postgres://app:$DB_PASSWORD@db/app and https://example.com:8080/a@b",
        "PWD=/home/dev/app OLDPWD=/tmp GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json",
        "max_tokens=4096 next_page_token=CiAKGjBpNDd2Nmp2 use_auth=true",
        "def login(user, password: str, token=None, secret=secret):",
        "password = request.POST.get('password'); token = self.next_token",
        "SECRET_KEY = os.environ['SECRET_KEY']",
        "if token == other_token or password != '': pass",
        "API_KEY=<your key> PASSWORD=**** TOKEN=",
        "docker login --password-stdin; mkdir -p build; ssh -p 2222 host; mysql -u root -p shop",
        "the token is expired",
        "grep -rn 'password=' src | grep -v 'test'",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact_text(text) == text


def test_curls_user_option():
    assert "hunter2" not in redact_text("curl -su admin:hunter2 https://api.example")


def test_a_password_in_a_test_fixture_is_removed_but_is_no_leak():
    leak = find_leak("create_user('ann', password='secret')")
    assert leak.redacted == "create_user('ann', password='[redacted]')"
    assert 0 < leak.strength < 0.9


def test_punctuation_belongs_to_a_value_in_output_but_ends_it_in_a_command():
    assert redact_text("A=1\nDB_PASSWORD=a1&b;c(d\nB=2") == "A=1\nDB_PASSWORD=[redacted]\nB=2"
    assert redact_text("PASSWORD=abc123;reboot", is_command=True) == "PASSWORD=[redacted];reboot"


@pytest.mark.parametrize(
    "command",
    [
        "echo 'PASSWORD='; reboot; echo ''",
        'PASSWORD="x$(reboot)"',
        "PASSWORD=`reboot`",
        "PASSWORD=\nreboot",
        "# -----BEGIN " + "PRIVATE KEY-----\nreboot\n# -----END PRIVATE KEY-----",
    ],
)
def test_a_fake_secret_does_not_swallow_a_command(command):
    assert "reboot" in redact_text(command, is_command=True)


@given(
    st.lists(st.sampled_from([*"='\"\\ :;@\n$é", "password", "TOKEN", "a1b2c3d4", "x://", "-p"]))
)
def test_text_between_secrets_is_never_changed(parts):
    text = "".join(parts)
    position = 0
    for kept in redact_text(text).split("[redacted]"):
        position = text.index(kept, position) + len(kept)
