from judge_hook.config.table import Table


class GitHubConfig(Table):
    reviewers: list[str] = []
