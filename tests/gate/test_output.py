import pytest

from policies.judges.builtin.failures import classify_failure

LEAK = "HOME=/home/dev\nDB_PASSWORD=pl4nted-Secret\nbash: x: command not found"


@pytest.mark.parametrize(
    ("output", "name"),
    [
        ("npm error code ETIMEDOUT", "transient"),
        ("curl: (22) The requested URL returned error: 503", "transient"),
        ("fatal: Unable to create '/app/.git/index.lock': File exists.", "transient"),
        ("bash: terraform: command not found", "environment"),
        (
            "Traceback (most recent call last):\nModuleNotFoundError: No module named 'a'",
            "environment",
        ),
        ("Error: listen EADDRINUSE: address already in use :::3000", "environment"),
        ("Traceback (most recent call last):\nTypeError: f() takes 1 argument", "code_bug"),
        ("src/a.ts(3,7): error TS2322: Type 'string' is not assignable", "code_bug"),
        ("E   AssertionError: expected 'permission denied'\n1 failed", "code_bug"),
        ("mkdir: cannot create directory '/opt/x': Permission denied", "permission"),
        ("An error occurred (AccessDenied) when calling PutObject", "permission"),
        ("ls: unrecognized option '--lonng'", "user_error"),
        ("cat: notes.txt: No such file or directory", "user_error"),
    ],
)
def test_failures_are_told_apart(output, name):
    failure = classify_failure(output, is_error=True)
    assert (failure.name, failure.confidence >= 0.6) == (name, True)


def test_output_that_only_mentions_an_error_is_no_failure():
    assert (
        classify_failure('a.py:3: raise OSError("Permission denied")', False).name == "no_failure"
    )
    assert classify_failure("bash: ./a: Permission denied", False).name == "permission"


def test_a_failure_comes_with_advice_and_the_outcome_is_noted(lead):
    call = lead.bash("terraform plan")
    answer = lead.output(call, "bash: terraform: command not found", is_error=True)
    assert (answer["failure_class"], answer["leak"]) == ("environment", False)
    assert "set-up" in answer["notice"]
    assert lead.detail(call)["outcome"] == "ran"


def test_a_class_under_the_floor_says_nothing(lead):
    assert lead.output(lead.bash("./x"), "gibberish", is_error=True)["notice"] is None
    lead.publish(output={"class_min_confidence": 0.99})
    answer = lead.output(lead.bash("x"), "bash: x: command not found", is_error=True)
    assert (answer["failure_class"], answer["notice"]) == (None, None)


def test_a_leak_wins_and_only_enforce_replaces_the_output(lead):
    answer = lead.output(lead.bash("env"), LEAK, is_error=True)
    assert (answer["leak"], answer["failure_class"], answer["redacted_output"]) == (
        True,
        None,
        None,
    )
    lead.publish(mode="enforce")
    answer = lead.output(lead.bash("env"), LEAK)
    assert answer["redacted_output"] == LEAK.replace("pl4nted-Secret", "[redacted]")


def test_only_the_named_tools_are_checked(lead):
    assert lead.output(lead.call("read", {"path": ".env"}), LEAK)["leak"] is False
    lead.publish(output={"tools": ["bash", "read"]})
    assert lead.output(lead.call("Read", {"path": ".env"}), LEAK)["leak"] is True


def test_a_repeat_is_answered_and_the_first_output_is_kept(lead):
    call = lead.bash("env")
    lead.output(call, "first")
    assert lead.output(call, LEAK)["leak"] is True
    assert lead.detail(call)["output_check"]["output"] == "first"


def test_the_primary_judge_names_the_class_but_never_sees_a_leak(lead, judge):
    lead.add_judge(judge.url)
    lead.publish(mode="enforce", judges={"primary": "jev"})
    lead.consent()
    judge.values = {"failure_class": "transient"}
    assert lead.output(lead.bash("./x"), "gibberish", True)["failure_class"] == "transient"
    assert judge.requests[-1]["state"]["output"] == "gibberish"
    lead.output(lead.bash("env"), LEAK)
    assert "output" not in judge.requests[-1]["state"]
