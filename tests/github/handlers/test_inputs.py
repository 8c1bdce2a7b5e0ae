import socket

import pytest

from support.model_server import IMPROVE, KEY, REJECT


@pytest.mark.parametrize(
    ("reply", "fail_on", "code"), [(REJECT, "never", 0), (IMPROVE, "reject", 0), (IMPROVE, "escalate", 1)]
)
def test_fail_on(site, model, reply, fail_on, code):
    model.says(reply)
    assert site.judge(site.open_pull(), fail_on=fail_on).code == code


def test_inputs(site, model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    site.configure("", **{"ci/judge.toml": 'confirm = "always"\n'})
    model.says(IMPROVE)
    number = site.open_pull()
    inputs = {"api_key": KEY, "base_url": model.url, "reviewers": "@Other, admin", "config": "ci/judge.toml"}
    site.judge(number, task="Return the median", **inputs)
    assert "Return the median" in model.prompts[0].partition("<task-")[2]
    assert site.api.requested[number] == ["other", "admin"]


@pytest.mark.parametrize("inputs", [{"mode": "loud"}, {"fail_on": "often"}, {"reviewers": "a;b"}])
def test_a_bad_input_is_named(site, inputs):
    run = site.judge(site.open_pull(), **inputs)
    assert run.code == 3 and next(iter(inputs)).replace("_", "-") in run.output


def test_a_change_cannot_supply_the_model_that_judges_it(site, monkeypatch):
    monkeypatch.setenv("JUDGE_MODEL", "local/models/judge.gguf")
    number = site.open_pull({"models/judge.gguf": b"GGUF\0\1"})
    assert "is in the checkout" in site.judge(number).output
    assert site.status(number) == "error"


def test_a_missing_endpoint_keeps_the_key_from_the_vendor(site, model, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setattr(socket, "getaddrinfo", loopback_only(socket.getaddrinfo))
    run = site.judge(site.open_pull(), api_key=KEY, base_url="unset")
    assert run.outputs["reasons"] == "no_model" and "JUDGE_BASE_URL is not set" in run.stdout


def loopback_only(resolve):
    def checked(host, *arguments, **options):
        assert host == "127.0.0.1"
        return resolve(host, *arguments, **options)

    return checked
