"""A strict GitHub on loopback: the REST calls that Judge makes, and git over HTTP.

It refuses what GitHub refuses. A request that no client should send also goes into `violations`.
"""

import base64
import json
import os
import re
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import formatdate
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from support.github.stand_in_api import NAME, ROUTES, Api, Refusal
from support.loopback import LoopbackServer, QuietHandler


@dataclass
class Request:
    verb: str
    path: str  # after the API's prefix
    query: dict
    body: object
    status: int = 0
    reply: object = None

    def __str__(self):
        return f"{self.verb} {self.path.removeprefix(f'/repos/{NAME}/')}"


@dataclass
class Fault:
    """Answers requests that match `pattern`, `times` times. With `lands`, a write takes effect even so."""

    pattern: str
    status: int = 502
    times: int = 10**6
    message: str = "Server Error"
    headers: dict = field(default_factory=dict)
    lands: bool = False
    delay: float = 0


class StandIn(LoopbackServer):
    def __init__(self, git_folder, prefix="/api/v3"):
        super().__init__(_Handler)
        self.url = self.origin
        self.prefix, self.api_url = prefix, self.url + prefix
        self.api = Api(git_folder, f"{self.url}/{NAME}")
        self.requests, self.violations, self.faults = [], [], []
        self.page_size = 100
        self.date_lag = 0  # seconds by which the Date header is behind the times on comments
        self._lock = threading.RLock()

    def fail(self, *arguments, **options):
        self.faults.append(Fault(*arguments, **options))

    def sent(self, pattern):
        return [request for request in self.requests if re.search(pattern, str(request))]

    def answer(self, request, headers):
        self.requests.append(request)
        fault = next((one for one in self.faults if one.times and re.search(one.pattern, str(request))), None)
        if fault:
            fault.times -= 1
            self.stopping.wait(fault.delay)
            if fault.lands:
                self._route(request, headers)
            return fault.status, {"message": fault.message}, fault.headers
        try:
            with self._lock:
                return self._route(request, headers)
        except Refusal as refusal:
            if refusal.is_violation:
                self.violations.append(f"{request}: {refusal}")
            return refusal.status, {"message": str(refusal)}, {}

    def _route(self, request, headers):
        self.api.now += 1
        token = self.api.tokens.get(headers.get("Authorization", "").partition(" ")[2])
        if not token:
            raise Refusal(401, "Bad credentials")
        if not headers.get("User-Agent"):
            raise Refusal(403, "A User-Agent header is required", is_violation=True)
        for verb, pattern, permission, fields, handle in ROUTES:
            if verb == request.verb and (found := re.fullmatch(pattern, request.path)):
                given = request.query if verb == "GET" else request.body or {}
                if unknown := set(given) - set(fields.split()) - ({"per_page", "page"} & set(request.query)):
                    raise Refusal(422, f"unknown fields {unknown}", is_violation=True)
                if permission:
                    token.need(permission, "read" if verb == "GET" else "write")
                arguments = {name: value for name, value in given.items() if name not in ("per_page", "page")}
                reply = handle(self.api, token, *map(unquote, found.groups()), **arguments)
                status = 201 if verb == "POST" and not request.path.endswith("/labels") else 200
                return status, *self._paged(request, reply)
        raise Refusal(404, "Not Found", is_violation=True)

    def _paged(self, request, reply):
        if request.verb != "GET" or not isinstance(reply, list):
            return reply, {}
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        page = int(request.query.get("page", 1))
        # As on GitHub, the link names the repository by its id.
        path = request.path.replace(f"/repos/{NAME}", "/repositories/1")
        link = f'<{self.api_url}{path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        return reply[(page - 1) * size : page * size], {"Link": link} if page * size < len(reply) else {}

    def git(self, verb, url, headers, data):
        """Git's own CGI program, behind GitHub's rules for credentials."""
        sent = headers.get_all("Authorization", [])
        if len(sent) > 1:
            return 400, b'Duplicate header: "Authorization"', {}
        token = base64.b64decode(sent[0].split()[1]).decode().partition(":")[2] if sent else ""
        if token not in self.api.tokens:
            return 401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'}
        variables = {
            "GIT_PROJECT_ROOT": str(self.api.git_folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "user",
            "PATH": os.environ["PATH"],
            "PATH_INFO": re.sub(rf"^/{NAME}(\.git)?", "", url.path),
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": verb,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=data, env=variables, capture_output=True, cwd="/"
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(fields.pop("Status", "200")[:3]), body, fields


class _Handler(QuietHandler):
    def _serve(self):
        url, server = urlsplit(self.path), self.server
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if url.path.startswith(f"/{NAME}"):
            status, body, headers = server.git(self.command, url, self.headers, data)
        else:
            path = url.path.removeprefix(server.prefix) if url.path.startswith(server.prefix) else "?"
            request = Request(self.command, path, dict(parse_qsl(url.query)), json.loads(data or "null"))
            status, reply, headers = server.answer(request, self.headers)
            body = json.dumps(reply).encode()
            request.status, request.reply = status, json.loads(body)
            headers = headers | {"Content-Type": "application/json; charset=utf-8"}
        with suppress(OSError):
            self.send_head(status, headers | {"Content-Length": len(body)})
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def date_time_string(self, timestamp=None):
        return formatdate(self.server.api.now - self.server.date_lag, usegmt=True)
