"""A garbled answer about a person is GitHub's fault, and neither a crash nor a lack of access."""

from types import SimpleNamespace

import pytest

from judge_hook.config.github import GitHubConfig
from judge_hook.github.api.client import GitHubError
from judge_hook.github.api.people import People
from judge_hook.github.state.payloads import User


def objection(reply, deciders):
    client = SimpleNamespace(find=lambda *_, **__: reply)
    return People(client, GitHubConfig(deciders=deciders)).objection(User(login="ann"), "author")


@pytest.mark.parametrize("deciders", [[], ["acme/leads"]])
@pytest.mark.parametrize("reply", [{}, "text", [None], [{}], {"permission": 1, "state": 1}])
def test_a_garbled_permission_or_membership(reply, deciders):
    with pytest.raises(GitHubError, match="cannot be read"):
        objection(reply, deciders)


@pytest.mark.parametrize("deciders", [[], ["acme/leads"]])
def test_a_plain_yes_and_no(deciders):
    assert objection({"permission": "write", "state": "active"}, deciders) is None
    assert objection(None, deciders)
