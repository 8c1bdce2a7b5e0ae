import pytest
from hypothesis import given

from judge_hook.github.api.remote import github_remote
from support.github.texts import texts


@pytest.mark.parametrize(
    ("url", "api_url"),
    [
        ("https://github.com/acme/app.js.git", "https://api.github.com"),
        ("git@github.com:acme/app.js", "https://api.github.com"),
        ("ssh://git@ssh.github.com:443/acme/app.js.git", "https://api.github.com"),
        ("https://x:y@GitHub.com/acme/app.js/", "https://api.github.com"),
        ("git@git.example.com:acme/app.js.git", "https://git.example.com/api/v3"),
        ("https://github.com.example.org/acme/app.js", None),
        ("https://example.org/a@github.com/acme/app.js", None),
        ("/srv/acme/app.js", None),
    ],
)
def test_only_a_known_host_is_github(monkeypatch, url, api_url):
    monkeypatch.setenv("GH_HOST", "git.example.com")
    remote = github_remote(url)
    assert (remote and remote[1:]) == (api_url and (api_url, "acme/app.js"))


@given(texts("https://", "github.com", "@", "/", ":", "..", "a/b"))
def test_a_remote_is_one_owner_and_one_name(url):
    remote = github_remote(url)
    assert not remote or (remote.host, remote.repository.count("/")) == ("github.com", 1)
