"""Refuse a call that would pass the run's budget."""

from judge_hook.core.records import Fault
from judge_hook.providers.allowance import Account, Amount
from judge_hook.providers.model import Answer, Failure, Model, Result, Turn, Value
from judge_hook.providers.prices import BYTES_PER_TOKEN, prompt_tokens


class Budgeted:
    """A model wrapper that charges each attempt to the turn's budget, if it has one."""

    def __init__(self, inner: Model) -> None:
        self.info = inner.info
        self._inner = inner

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Take the turn if the allowance covers it."""
        allowance = turn.allowance
        if allowance is None:
            return self._inner.ask(turn)
        account = allowance.account(self.info.name, self.info.capacity)
        prompt = prompt_tokens(turn.request)
        held = allowance.hold(account, prompt)
        if held is None:
            return Failure(Fault(code="budget_spent", message=allowance.refusal(account, prompt)))
        cost = held
        try:
            result = self._inner.ask(turn)
            cost = _cost_of(result, account, prompt)
        finally:
            allowance.settle(held, cost)
        return result


def _cost_of(result: Result[Value], account: Account, prompt: int) -> Amount:
    """Price a call. Where the server gave no counts, Judge's own estimates stand."""
    usage = result.usage
    if usage.input_tokens:
        return account.charge(prompt, usage)
    if isinstance(result, Answer):
        reply = len(result.text.encode("utf-8", "replace")) // BYTES_PER_TOKEN
        return account.amount(prompt, max(reply, usage.output_tokens))
    if isinstance(result, Failure) and usage.calls and result.fault.code != "provider_error":
        return account.expected(prompt)  # after a time-out the vendor may bill it all the same
    return Amount()
