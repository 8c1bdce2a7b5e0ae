"""A strict chat-completions server on loopback, answering from a script."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from support.loopback import LoopbackServer, QuietHandler

KEY = "loopback-key"
_FIELDS = {"model", "messages", "response_format", "max_completion_tokens", "reasoning_effort", "stream"}


def verdict(semantic, pragmatic=None, syntactic=None, p=None, quote=None, issue="it is wrong", **more):
    scores = {"semantic": semantic, "pragmatic": pragmatic or semantic, "syntactic": syntactic or semantic}
    defects = [{"dimension": "semantic", "quote": quote, "issue": issue, "suggestion": "mend it"}]
    reply = {"improvements": defects if quote else [], "reasoning": "traced", "scores": scores}
    return json.dumps(
        reply | {"p_correct": {1: 3, 2: 40, 3: 60}.get(semantic, 95) if p is None else p} | more
    )


ACCEPT, IMPROVE = verdict(4), verdict(3)
REJECT = verdict(
    1, p=25, quote="return sum(values)"
)  # quotes the samples, but is not sure enough to be final


@dataclass
class Http:
    """A whole HTTP response. With `drip`, that many seconds pass between its bytes."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)
    drip: float = 0


def completion(text, finish="stop", prompt_tokens=100, **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text} | message,
    }
    return Http(
        200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 20}}
    )


def error(status, message, code=None, **headers):
    body = {"error": {"message": message, "type": "error", "code": code}}
    return Http(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def prompt_of(body):
    return "\n".join(message["content"] for message in body["messages"])


class ModelServer(LoopbackServer):
    """`script` is used up in order, and its last entry repeats.

    An entry is a reply's text, an Http, or a function from the request's body to either.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.url = f"{self.origin}/v1"
        self.script = [ACCEPT]
        self.requests, self.violations = [], []
        self._lock = threading.Lock()

    def says(self, *script):
        self.script = list(script)

    @property
    def prompts(self):
        return [prompt_of(body) for body in self.requests]

    def next_entry(self, body):
        with self._lock:
            self.requests.append(body)
            entry = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return entry(body) if callable(entry) else entry

    def answer(self, path, headers, body):
        if headers.get("Authorization") != f"Bearer {KEY}":
            return error(401, f"Incorrect API key: {headers.get('Authorization')}", "invalid_api_key")
        if problem := _violation(path, headers, body):
            self.violations.append(problem)
            return error(400, problem)
        entry = self.next_entry(body)
        return (
            entry
            if isinstance(entry, Http)
            else completion(entry, prompt_tokens=len(prompt_of(body)) // 3 + 1)
        )


def _violation(path, headers, body):
    if path != "/v1/chat/completions" or headers.get("Content-Type") != "application/json":
        return f"bad path or content type: {path}"
    if unknown := set(body) - _FIELDS:
        return f"unsupported parameter: {unknown}"
    roles = [message["role"] for message in body["messages"]]
    earlier_turns = (len(roles) - 2) // 2
    if roles != ["system", *["user", "assistant"] * earlier_turns, "user"]:
        return "bad roles"
    if wanted := body.get("response_format"):
        return _loose(wanted["json_schema"]["schema"]) if wanted["json_schema"]["strict"] else "not strict"
    return None


def _loose(schema):
    if schema["type"] == "array":
        return _loose(schema["items"])
    if schema["type"] != "object":
        return None
    if schema.get("additionalProperties") is not False or set(schema["required"]) != set(
        schema["properties"]
    ):
        return "strict mode needs every key required and no others allowed"
    return next(filter(None, map(_loose, schema["properties"].values())), None)


class _Handler(QuietHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        sent = self.rfile.read(length)
        if len(sent) < length:  # the client has timed out, or was killed
            return
        body = json.loads(sent)
        response = self.server.answer(self.path, self.headers, body)
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        with suppress(OSError):
            self.send_head(response.status, {"Content-Length": len(data)} | response.headers)
            for piece in [data[at : at + 1] for at in range(len(data))] if response.drip else [data]:
                self.wfile.write(piece)
                if response.drip and self.server.stopping.wait(response.drip):
                    return
