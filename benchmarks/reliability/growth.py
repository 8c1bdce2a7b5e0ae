"""Look for input on which a parser's time grows faster than its size.

usage: python -m benchmarks.reliability.growth [SECONDS [PARSER...]]

It repeats a random piece of one of the fuzzer's samples until the input is long. If that is slow, it makes
the input four times as long, which must not take ten times the processor time.
"""

import random
import re
import signal
import sys
import time
from typing import NamedTuple

from support.parsers.targets import PARSERS, Target

_CHARS = 20_000
_NOTICEABLE_SECONDS = 0.03
_HOPELESS_SECONDS = 1
_LONGER, _TOO_MUCH_SLOWER = 4, 10


class Pumped(NamedTuple):
    """An input with a piece that can be repeated."""

    before: str
    piece: str
    after: str

    def of_size(self, chars: int) -> bytes:
        """The input, with about this many characters of the piece."""
        return f"{self.before}{self.piece * (chars // len(self.piece))}{self.after}".encode()


def _draw(target: Target, chance: random.Random) -> Pumped:
    unit = chance.choice([r"(?s).", r"\w+|\W", r".*\n|.+"])  # letters, words or lines
    parts = re.findall(unit, chance.choice(target.samples))
    start = chance.randrange(len(parts))
    end = start + chance.choice([1, 1, 2, 3, 5, len(parts)])
    piece = chance.choice(target.words) if chance.random() < 0.2 else "".join(parts[start:end])
    # A pattern does most work when what it expects next is missing.
    after = chance.choice([parts[start:], parts[end:], parts[end + 1 :], ["!\n", *parts[end:]], []])
    return Pumped("".join(parts[:start]), piece, "".join(after))


def _give_up(*_):
    raise KeyboardInterrupt  # which no parser catches


def _seconds(target: Target, data: bytes) -> float:
    began = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, _HOPELESS_SECONDS)
    try:
        target.check(data)
    except KeyboardInterrupt:
        if signal.getitimer(signal.ITIMER_PROF)[0]:
            raise
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - began


def _grows_too_fast(target: Target, pumped: Pumped) -> bool:
    if _seconds(target, pumped.of_size(_CHARS)) < _NOTICEABLE_SECONDS:
        return False
    for _ in range(2):  # twice, since a garbage collection can spoil one measurement
        short = _seconds(target, pumped.of_size(_CHARS // _LONGER))
        if _seconds(target, pumped.of_size(_CHARS)) < short * _TOO_MUCH_SLOWER:
            return False
    return True


def probe(name: str, seconds: float) -> int:
    """Try one parser for this much processor time, and return the number of inputs that are too slow."""
    chance, end = random.Random(name), time.process_time() + seconds
    tried = found = 0
    while time.process_time() < end:
        pumped = _draw(PARSERS[name], chance)
        tried += 1
        if _grows_too_fast(PARSERS[name], pumped):
            found += 1
            before, piece, after = pumped
            print(f"  {before[-50:]!r} + {piece[:90]!r} * n + {after[:30]!r}", flush=True)
    print(f"{name}: {found} of {tried:,} inputs take more than linear time", flush=True)
    return found


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, _give_up)
    budget = float(sys.argv[1]) if sys.argv[1:] else 60
    too_slow = [probe(name, budget) for name in sys.argv[2:] or PARSERS]
    sys.exit(any(too_slow))
