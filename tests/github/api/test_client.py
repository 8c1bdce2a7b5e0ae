import pytest

from judge_hook.core.errors import JudgeError
from judge_hook.github.api.client import Client, GitHubError, parse
from judge_hook.github.state.payloads import Pull
from support.github.stand_in import StandIn
from support.github.stand_in_api import NAME, START, WORKFLOW_TOKEN


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("judge_hook.github.api.client.time.sleep", waited.append)
    return waited


@pytest.fixture
def client(server):
    return Client(server.api_url, NAME, WORKFLOW_TOKEN)


@pytest.mark.parametrize("status", [401, 403, 404, 410, 422])
def test_a_refusal_is_final(server, client, waits, status):
    server.fail(".", status)
    with pytest.raises(GitHubError, match=f"answered {status} to GET /repos/acme/app/pulls"):
        client.get("pulls")
    assert (len(server.requests), waits) == (1, [])


def test_a_read_gets_one_more_try_and_a_write_none(server, client, waits):
    server.fail(".", 502, times=1)
    assert client.get("pulls") == []
    server.fail(".", 502, lands=True)
    with pytest.raises(GitHubError):
        client.write("POST", "issues", title="t", body="b", labels=[])
    assert (len(server.requests), len(server.api.issues)) == (3, 1)


@pytest.mark.parametrize(
    ("status", "message", "headers", "wait"),
    [
        (403, "secondary rate limit", {"Retry-After": "7"}, 7),
        (403, "API rate limit exceeded", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": START + 20}, 21),
        (429, "slow down", {}, 60),
        (
            403,
            "API rate limit exceeded",
            {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": START + 3000},
            None,
        ),
    ],
)
def test_a_rate_limit_is_waited_out_if_it_is_short(server, client, waits, status, message, headers, wait):
    server.fail(".", status, 1, message, headers)
    if wait:
        client.write("POST", "issues", title="t", body="b", labels=[])
    else:
        with pytest.raises(GitHubError, match="rate limit"):
            client.find("issues/1")
    assert (waits, len(server.api.issues)) == (([wait], 1) if wait else ([], 0))


def test_an_api_at_the_root_of_its_host_and_one_that_is_gone(repo, waits):
    with StandIn(f"{repo.path}.git", prefix="") as server:
        client = Client(server.api_url + "/", NAME, WORKFLOW_TOKEN)
        assert client.get("")["full_name"] == NAME
    with pytest.raises(GitHubError, match="no reply"):
        client.get("")


def test_the_time_is_githubs_and_never_the_runners(server, client):
    assert client.time == 0
    client.get("pulls")
    assert client.time == server.api.now


@pytest.mark.parametrize(
    ("url", "token", "words"), [("http://127.0.0.1", "a b", "token"), ("127.0.0.1", "t", "GITHUB_API_URL")]
)
def test_a_bad_token_or_address_is_named(url, token, words):
    with pytest.raises(JudgeError, match=words):
        Client(url, NAME, token)


def test_a_reply_of_another_shape_is_an_error(client):
    with pytest.raises(GitHubError, match="is not a list"):
        client.list_of(Pull, "")
    with pytest.raises(GitHubError, match="the pull that GitHub sent cannot be read"):
        parse(Pull, client.get(""))
