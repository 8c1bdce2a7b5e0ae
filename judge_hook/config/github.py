import re

from pydantic import field_validator

from judge_hook.config.table import Table

ACCOUNT = r"\w[\w-]*(?:/[\w.-]+|\[bot\])?"  # a login, ORG/TEAM or APP[bot]


class GitHubConfig(Table):
    reviewers: list[str] = []
    deciders: list[str] = []
    rules_only_authors: list[str] = ["dependabot[bot]"]
    bot: str = "github-actions[bot]"  # who Judge is under an app's token, which cannot ask
    use_gh_login: bool = False

    @field_validator("reviewers", "deciders", "rules_only_authors")
    @classmethod
    def _as_github_compares_them(cls, names: list[str]) -> list[str]:
        for name in names:
            if not re.fullmatch(f"@?{ACCOUNT}", name, re.ASCII):
                raise ValueError(f"{name!r} is neither a GitHub login nor ORG/TEAM")
        return [name.removeprefix("@").lower() for name in names]
