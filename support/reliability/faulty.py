"""A model and a GitHub that fail at random, and the model's own record of what it accepted."""

import random
import re
import threading
from collections import Counter

from support.github.stand_in import StandIn
from support.model_server import ACCEPT, IMPROVE, REJECT, Http, completion, error, prompt_of, verdict

CHANGED_LINE = re.compile(r"^\d* [+-](mark_\w+)", re.M)
_WHOLE = completion(ACCEPT).body
# Most of them hold an accept, for a careless client to find.
MODEL_FAULTS = [
    *(error(status, "no") for status in (400, 401, 402, 404, 408, 500, 503, 200)),
    error(429, "slow down", Retry_After=0),
    error(429, "slow down", Retry_After=3600),
    Http(500, _WHOLE),
    Http(307, _WHOLE, {"Location": "/v1/chat/completions"}),
    Http(200, _WHOLE | {"error": {"message": "upstream died"}}),
    Http(200, _WHOLE, {"Content-Length": 9999}),
    Http(200, _WHOLE, {"Content-Encoding": "gzip"}),
    Http(200, _WHOLE, drip=0.2),
    *(Http(200, body) for body in (b"", b"<html>", b"\xff\xfe", None, [], {}, {"choices": [None]})),
    Http(200, {"choices": [{"message": {"content": 4}}], "usage": "none"}),
    *(completion(ACCEPT, finish) for finish in ("length", "content_filter", "error")),
    completion(ACCEPT, refusal="I cannot"),
    completion(None, reasoning_content=ACCEPT),
    *("", "Looks good to me. Accept.", "{}", '{"verdict": "accept"}', ACCEPT[:-1], ACCEPT[:70]),
    *(f"{ACCEPT} {REJECT}", f"{REJECT} {ACCEPT}", f"{ACCEPT} {REJECT[:60]}", f"<think>{ACCEPT}"),
    *(ACCEPT.replace("4", wrong) for wrong in ("true", "9", "NaN", "null", "[4]")),
    ACCEPT.replace('"pragmatic": 4, ', ""),
    ACCEPT + " " * 500_000,
]
ACCEPTS = [
    ACCEPT,
    verdict(5),
    f"```json\n{ACCEPT}\n```",
    f"<think>{REJECT}</think>{ACCEPT}",
    verdict(4, p=60),
]
OTHERS = [IMPROVE, REJECT, verdict(1, verdict="accept"), verdict(2, p=99)]


class FaultyModel:
    """An entry for ModelServer's script. A draw depends on the seed and the prompt, not on timing."""

    def __init__(self, seed: str, rate: float) -> None:
        self.seed, self.rate, self.faults = seed, rate, 0
        self.accepted: set[str] = set()
        self.last_word: dict[str, bool] = {}
        self._asked = Counter[str]()
        self._lock = threading.Lock()

    def __call__(self, body):
        prompt = prompt_of(body)
        with self._lock:
            self._asked[prompt] += 1
            chance = random.Random(f"{self.seed} {self._asked[prompt]} {prompt}")
            if chance.random() < self.rate:
                self.faults += 1
                return chance.choice(MODEL_FAULTS)
            accepts = chance.random() < 0.85
            # The look at the whole, and related code, are no reading of a line.
            shown = CHANGED_LINE.findall(prompt.partition("\n<change-")[2])
            self.last_word |= dict.fromkeys(shown, accepts)
            self.accepted.update(shown if accepts else ())
            return chance.choice(ACCEPTS if accepts else OTHERS)


class FaultyGitHub(StandIn):
    rate, count = 0.0, 0
    chance = random.Random(0)

    def _strikes(self, rate: float) -> bool:
        struck = self.chance.random() < rate
        self.count += struck
        return struck

    def answer(self, request, headers):
        if not self._strikes(self.rate):
            return super().answer(request, headers)
        if self.chance.random() < 0.5:
            super().answer(request, headers)  # it takes effect, and only the reply is lost
        refusals = [(status, {"message": "no"}, {}) for status in (401, 403, 404, 410, 422, 500, 502, 503)]
        limits = [(403, {"message": "rate limit"}, {"Retry-After": wait}) for wait in ("0", "3600")]
        nonsense = [(200, body, {}) for body in (None, {}, "text", [None], [{}])]
        if not (fault := self.chance.choice([*refusals, *limits, *nonsense, None, None])):
            raise ConnectionAbortedError
        return fault

    def git(self, *request):
        return (502, b"", {}) if self._strikes(self.rate / 20) else super().git(*request)

    def handle_error(self, *_):
        """A dropped connection is one of the faults."""
