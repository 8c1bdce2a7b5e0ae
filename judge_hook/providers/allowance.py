"""What is left of one run's budget, shared by all of its chunks and turns."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from judge_hook.config.budget import BudgetConfig
from judge_hook.core.records import Usage
from judge_hook.providers.base import Capacity
from judge_hook.providers.prices import Prices, dearest_prices, known_prices

REPLY_TOKENS = 2000  # allowed for each reply, until a longer one has been seen


class Amount(NamedTuple):
    """Tokens, and what they cost."""

    tokens: float = 0
    dollars: float = 0

    def plus(self, other: "Amount", times: int = 1) -> "Amount":
        """Add another amount, once or several times."""
        return Amount(self.tokens + times * other.tokens, self.dollars + times * other.dollars)


@dataclass
class Account:
    """One model's prices, and the token counts of its calls so far, used to estimate its next call."""

    prices: Prices
    unseen_tokens: int = 0  # in a prompt beyond Judge's estimate, as an agent's program adds
    reply_tokens: int = REPLY_TOKENS

    def expected(self, prompt: int) -> Amount:
        """Say what to set aside for a call whose prompt is estimated at this many tokens."""
        return self.amount(prompt + self.unseen_tokens, self.reply_tokens)

    def amount(self, prompt: int, reply: int) -> Amount:
        """Price a prompt and a reply."""
        return Amount(prompt + reply, self.prices.of(prompt, reply))

    def charge(self, prompt: int, usage: Usage) -> Amount:
        """Price a call by the counts that came with its reply, and learn from them."""
        self.unseen_tokens = max(self.unseen_tokens, usage.input_tokens - prompt)
        self.reply_tokens = max(self.reply_tokens, usage.output_tokens)
        counted = self.amount(usage.input_tokens, usage.output_tokens)
        return counted if usage.cost is None else counted._replace(dollars=usage.cost)


class Allowance:
    """One run's budget, which reserves each call's expected cost and afterwards charges the real one."""

    def __init__(self, budget: BudgetConfig) -> None:
        self._cap = Amount(budget.tokens or math.inf, budget.dollars or math.inf)
        self._spent = Amount()
        self._held: list[Amount] = []  # for the calls under way
        self._conversations = 0
        self._accounts: dict[str, Account] = {}
        self._changed = threading.Condition()
        self.notes: list[str] = []

    def account(self, model: str, capacity: Capacity) -> Account:
        """Return a model's account. A model of unknown price is counted as the dearest."""
        with self._changed:
            if model not in self._accounts:
                prices = known_prices(model, capacity)
                if prices is None and self._cap.dollars < math.inf:
                    self.notes.append(unknown_price_note(model))
                self._accounts[model] = Account(prices or dearest_prices())
            return self._accounts[model]

    def hold(self, account: Account, prompt: int) -> Amount | None:
        """Set a call's cost aside, or return None if it would pass the cap.

        Calls under way usually cost less than they hold, so this waits for them first.
        """
        with self._changed:
            while self._fits(self._spent.plus(account.expected(prompt))):
                wanted = account.expected(prompt)
                if self._fits(self._committed().plus(wanted)):
                    self._held.append(wanted)
                    return wanted
                self._changed.wait()
            return None

    def settle(self, held: Amount, cost: Amount) -> None:
        """Replace what was set aside for a call by what it cost."""
        with self._changed:
            self._held.remove(held)
            self._spent = self._spent.plus(cost)
            self._changed.notify_all()

    @contextmanager
    def conversation(self) -> Iterator[None]:
        """Count one more judge as still owing a verdict, for the length of a `with` block."""
        with self._changed:
            self._conversations += 1
        try:
            yield
        finally:
            with self._changed:
                self._conversations -= 1

    def has_room_for_lookups(self, account: Account, prompt: int) -> bool:
        """Whether each active judge can afford two more turns of this size: a look-up and a verdict."""
        with self._changed:
            turns = 2 * max(self._conversations, 1)
            return self._fits(self._spent.plus(account.expected(prompt), turns))

    def refusal(self, account: Account, prompt: int) -> str:
        """Say why a call was not made, and what the user can do."""
        spent, wanted = self._spent, account.expected(prompt)
        if spent.tokens + wanted.tokens > self._cap.tokens:
            key, left = "tokens", f"{spent.tokens:,} of {self._cap.tokens:,} tokens are spent"
            needed = f"{wanted.tokens:,}"
        else:
            key, left = "dollars", f"${spent.dollars:.4f} of ${self._cap.dollars:g} is spent"
            needed = f"${wanted.dollars:.4f}"
        return f"{left}, and the next call may take {needed}; raise `{key}` under [budget]"

    def _committed(self) -> Amount:
        total = self._spent
        for held in self._held:
            total = total.plus(held)
        return total

    def _fits(self, total: Amount) -> bool:
        return total.tokens <= self._cap.tokens and total.dollars <= self._cap.dollars


def unknown_price_note(model: str) -> str:
    """Tell the user how a cap in dollars treats a model whose price is not known."""
    return f"the price of {model} is not known, so the budget assumes the highest listed one"
