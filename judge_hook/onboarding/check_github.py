"""Checks the GitHub token that the push hook would use."""

from judge_hook.core.errors import JudgeError
from judge_hook.git.push import push_remote
from judge_hook.git.repository import Repository
from judge_hook.github.api.remote import Remote, find_token, github_remote
from judge_hook.onboarding.checks import Check

_GIVE_A_TOKEN = "set GH_TOKEN, or `use_gh_login = true` under [github] to use the login of `gh`"


def check_github(repository: Repository, use_gh_login: bool) -> Check:
    """Check the user's GitHub token, if the remote is on GitHub."""
    remote = github_remote(repository.setting(f"remote.{push_remote(repository)}.url"))
    if not remote:
        return Check("ok", "github", "the remote is not on GitHub, so no token is needed")
    token = find_token(remote.host, use_gh_login)
    if not token:
        message = "no token, so the push hook reads no issue and calls no reviewer"
        return Check("note", "github", message, _GIVE_A_TOKEN)
    return _check_token(remote, token)


def _check_token(remote: Remote, token: str) -> Check:
    from judge_hook.github.api.client import Client, GitHubError

    try:
        Client(remote.api_url, remote.repository, token, timeout=10, patience=0).get("issues", per_page=1)
    except JudgeError as error:
        message = str(error).replace(token, "[token]")
        if not isinstance(error, GitHubError) or error.status == 401:
            return Check("fault", "github", message, f"the token is wrong or has expired: {_GIVE_A_TOKEN}")
        if error.refused:
            return Check("fault", "github", message, f"let the token read the issues of {remote.repository}")
        return Check("warning", "github", message, f"see that {remote.host} can be reached, and try again")
    return Check("ok", "github", f"the token reads the issues of {remote.repository}")
