"""Filters an uncommitted config for a hook, so that it cannot make the gate more lenient."""

from judge_hook.config.rules import USUAL_SEVERITIES, RulesConfig
from judge_hook.config.settings import Config

# These can only add to what is checked or blocked. `exclude` is kept so that private code is
# never sent; `Policy.findings` blocks a change that relies on it.
_NEVER_LOOSER = ("on_escalate", "sensitive", "exclude", "terms", "github")
_RULES_NEVER_LOOSER = ("must_include", "must_not_include", "scope", "sensitive_topics", "required", "pattern")
_STRICTNESS = {"note": 0, "review": 1, "block": 2}


def only_tightening(proposed: Config, usual: Config) -> Config:
    """Return the `usual` settings, with those of `proposed` that name a model or are stricter."""
    kept = {name: getattr(proposed, name) for name in _NEVER_LOOSER}
    kept["rules"] = _stricter_rules(proposed.rules)
    # A rule in plain words can excuse a defect as easily as name one.
    enforced = [table for table in proposed.paths if table.mode == "enforce"]
    kept["paths"] = [table.model_copy(update={"rules": []}) for table in enforced]
    if not proposed.rules_only:
        kept |= {"model": proposed.model, "models": proposed.models}
    if proposed.confirm == "always":
        kept["confirm"] = proposed.confirm
    # A judge that runs out of time or of chunks escalates, and an escalation passes.
    kept["max_chunks"] = max(proposed.max_chunks, usual.max_chunks)
    longer = {name: max(seconds, getattr(usual.timeouts, name)) for name, seconds in proposed.timeouts}
    kept["timeouts"] = usual.timeouts.model_copy(update=longer)
    return usual.model_copy(update=kept)


def _stricter_rules(proposed: RulesConfig) -> RulesConfig:
    kept = {name: getattr(proposed, name) for name in _RULES_NEVER_LOOSER}
    kept["severity"] = {
        rule: level
        for rule, level in proposed.severity.items()
        if _STRICTNESS[level] > _STRICTNESS[USUAL_SEVERITIES.get(rule, "note")]
    }
    return RulesConfig().model_copy(update=kept)
