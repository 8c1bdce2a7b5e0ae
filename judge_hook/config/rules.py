from judge_hook.config.table import Table


class RulesConfig(Table):
    must_include: list[str] = []
    must_not_include: list[str] = []
