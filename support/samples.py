from support.model_server import ACCEPT, prompt_of, verdict

GOOD = "def mean(values):\n    return sum(values) / len(values)\n"
BAD = "def mean(values):\n    return sum(values) / (len(values) - 1)\n"
BUG = "len(values) - 1"


def finds_the_bug(body):
    """A judge that rejects exactly when the bug reaches it."""
    shown = any(BUG in line and "+" in line.partition(BUG)[0] for line in prompt_of(body).split("\n"))
    return verdict(1, quote=BUG, issue="mean([2]) divides by zero") if shown else ACCEPT


def numbered(count, name="value"):
    return "".join(f"{name}_{number} = max({number}, 1)  # line {number}\n" for number in range(count))


BILLING_ENFORCED = 'mode = "shadow"\n[[paths]]\nmatch = "billing/"\nmode = "enforce"\n'


def judge_who_finds(*defects):
    """A judge that rejects for each (quote, issue) whose quote is in the work, whatever else it is told."""

    def reply(body):
        work = prompt_of(body).rpartition("The change. Lines read")[2]
        found = [
            {"dimension": "semantic", "quote": quote, "issue": issue, "severity": "major"}
            for quote, issue in defects
            if quote in work
        ]
        return verdict(1, improvements=found) if found else ACCEPT

    return reply
