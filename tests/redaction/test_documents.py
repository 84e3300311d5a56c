from policies.engine.redaction import redact_json


def test_secrets_go_at_every_depth_by_key_neighbour_or_content():
    document = {
        "author": "Ada",
        "max_tokens": 100,
        "db": [{"password": "swordfish", "db_pass": 123456, "note": "TOKEN=abc123def"}],
        "headers": [{"name": "Authorization", "value": "Bearer abc123def"}],
        "argv": ["deploy", "--token", "abc123def", "--yes"],
        "env": {"API_KEY": "$API_KEY", "use_auth": True},
    }
    assert redact_json(document) == document | {
        "db": [{"password": "[redacted]", "db_pass": "[redacted]", "note": "TOKEN=[redacted]"}],
        "headers": [{"name": "Authorization", "value": "[redacted]"}],
        "argv": ["deploy", "--token", "[redacted]", "--yes"],
    }


def test_keys_that_become_equal_both_keep_their_values():
    redacted = redact_json({"TOKEN=abc123def": 1, "TOKEN=abc456def": 2})
    assert sorted(redacted.values()) == [1, 2]
    assert "abc" not in str(redacted)
