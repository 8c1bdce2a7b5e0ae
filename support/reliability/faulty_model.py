"""Judges that fail at random, and their own record of what they accepted."""

import json
import random
import re
import threading
from collections import Counter

from support.model_server import ACCEPT, IMPROVE, REJECT, Http, completion, error, prompt_of, verdict
from support.reliability.trials import FALLBACK, PRIVATE, REPRODUCER, SCRIPTS, Trial
from support.replies import asks, finds, is_last_turn

_OVERVIEW = "the overview"  # stands among the marks of a change that has several chunks
_CHANGED_LINE = re.compile(r"^\d* [+-](mark_\w+)", re.M)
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
    completion(None, reasoning_content=f"Perhaps {ACCEPT}, but first"),
    *("", "Looks good to me. Accept.", "{}", '{"verdict": "accept"}', ACCEPT[:-1], ACCEPT[:70]),
    *(f"{ACCEPT} {REJECT}", f"{REJECT} {ACCEPT}", f"{ACCEPT} {REJECT[:60]}", f"<think>{ACCEPT}"),
    *(ACCEPT.replace("4", wrong) for wrong in ("true", "9", "NaN", "null", "[4]")),
    ACCEPT.replace('"pragmatic": 4, ', ""),
    ACCEPT + " " * 500_000,
    f"{asks({'tool': 'list'})} {ACCEPT}",
]
FIRM_ACCEPTS = [ACCEPT, verdict(5), f"```json\n{ACCEPT}\n```", f"<think>{REJECT}</think>{ACCEPT}"]
WEAK_ACCEPT = verdict(4, p=60)
OTHERS = [IMPROVE, REJECT, verdict(1, verdict="accept"), verdict(2, p=99)]
REQUESTS = [
    {"tool": "search", "text": "mark_"},
    {"tool": "search", "text": "--help (", "path": ":(glob)**"},
    {"tool": "search", "text": PRIVATE[:8]},
    {"tool": "definition", "text": "answer"},
    {"tool": "list", "path": "."},
    {"tool": "read", "path": "part0.txt", "from": 1, "to": 10**30},
    {"tool": "read", "path": "program.sh", "from": 9, "to": 2},
    {"tool": "read_base", "path": "old.txt"},
    *({"tool": "read", "path": path} for path in ("private/notes.txt", "a/../private/notes.txt", "private")),
    *({"tool": "read", "path": path} for path in ("gone.txt", "../project.git/HEAD", "\ud800", "a\nb", 7)),
    *({"tool": "write"}, {}, None, "read", [[]]),
]


class FaultyModel:
    """An entry for ModelServer's script. A draw depends on the seed and the prompt, not on timing."""

    def __init__(self, trial: Trial, counts: Counter[str]) -> None:
        self._trial, self._counts = trial, counts
        self._asked = Counter[str]()
        self._lock = threading.Lock()
        self.needed = set(trial.marks)  # what must be accepted
        self.ever_accepted: set[str] = set()
        self.saw_private_text = False
        self.begin_run()

    def begin_run(self) -> None:
        """Forget what counts for one run only."""
        self.last_accepted: set[str] = set()
        self.gave_the_reproducer = False
        self.tokens = 0

    def __call__(self, body):
        prompt = prompt_of(body)
        with self._lock:
            self._asked[prompt] += 1
            chance = random.Random(f"{self._trial.seed} {self._asked[prompt]} {prompt}")
            self._counts.update({"model requests": 1, "fallback's requests": body["model"] == FALLBACK})
            self.saw_private_text |= PRIVATE in prompt
            reply, accepts = self._draw(body, chance)
            self._record(body, accepts)
            if isinstance(reply, str):
                self.tokens += len(prompt) // 3 + 21  # as ModelServer bills it
            return reply

    def _draw(self, body, chance: random.Random):
        """Choose a reply, and say whether it is a final accept. That is None if it holds no verdict."""
        is_down = self._trial.first_model_is_down and body["model"] != FALLBACK
        if is_down or chance.random() < self._trial.model_fault_rate:
            self._counts["model faults"] += 1
            return error(503, "down") if is_down else chance.choice(MODEL_FAULTS), None
        is_quick = '"requests"' not in body["messages"][0]["content"]
        if chance.random() < (self._trial.objection_rate / 3 if is_last_turn(body) else 0.6):
            return self._requests(chance), None
        if not is_quick and self._trial.has_run and chance.random() < 3 * self._trial.objection_rate:
            return self._defect_with_script(chance)
        if chance.random() < self._trial.objection_rate:
            return chance.choice(OTHERS), False
        confirm = self._trial.confirm
        if chance.random() < 0.5:
            return WEAK_ACCEPT, not is_quick or confirm == "never"
        return chance.choice(FIRM_ACCEPTS), not is_quick or confirm != "always"

    def _requests(self, chance: random.Random) -> str:
        requests = chance.choices(REQUESTS, k=chance.choice([1, 3, 14]))
        if chance.random() < 0.5:
            requests.insert(0, {"tool": "run", "script": chance.choice(SCRIPTS)})
        self._counts["turns of look-ups"] += 1
        scores_beside = json.loads(ACCEPT) if chance.random() < 0.5 else {}  # as a strict schema forces
        return json.dumps({"requests": requests} | scores_beside)

    def _defect_with_script(self, chance: random.Random) -> tuple[str, bool]:
        """A verdict whose scores may accept, although its script may show a bug."""
        script = REPRODUCER if chance.random() < 0.5 else chance.choice(SCRIPTS)
        accepts = chance.random() < 0.5
        self._counts["reproducers"] += 1
        self.gave_the_reproducer |= script == REPRODUCER
        return finds(self._trial.quote, score=4 if accepts else 1, reproducer=script), accepts

    def _record(self, body, accepts: bool | None) -> None:
        opening, newest = body["messages"][1]["content"], body["messages"][-1]["content"]
        if "You see part " in opening:
            self.needed.add(_OVERVIEW)
        if accepts is None and newest.startswith("Your reproducer"):
            return  # the judge has given its verdict, and fails to revise it
        # Related code and the results of look-ups are no reading of a line.
        shown = set(_CHANGED_LINE.findall(opening.partition("\n<change-")[2])) or {_OVERVIEW}
        if accepts:
            self.last_accepted |= shown
            self.ever_accepted |= shown
        else:
            self.last_accepted -= shown
