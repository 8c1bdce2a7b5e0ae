from judge_hook.config.table import Table


class TermsConfig(Table):
    files: list[str] = []
    terraphim: bool = False
