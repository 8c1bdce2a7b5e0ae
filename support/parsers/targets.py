"""The parsers that are fuzzed, each with its check and its inputs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from support.changes import code_cell, notebook
from support.model_server import ACCEPT, REJECT, verdict
from support.parsers import checks
from support.parsers.checks import PAYLOAD
from support.parsers.lock_files import LOCKS, filled
from support.parsers.runner_output import SAMPLES
from support.replies import asks


class Target(NamedTuple):
    """One parser under test."""

    check: Callable[[bytes], None]
    samples: Sequence[str]  # inputs to start from
    words: Sequence[str]  # to splice into them


_JSON_WORDS = ["\\ud800", "\\u0000", "\\n", "1e999", "null", "true", "[]", "{}", "-1", '"a":']
_EDIT = f"--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,2 @@\n same\n-old\n+{PAYLOAD}\n\\ No newline at end of file\n"
_A, _ZEROS = "a" * 40, "0" * 40
PARSERS = {
    "diff": Target(
        checks.check_diff,
        [
            _EDIT + _EDIT,
            f"diff --git a/x.py b/x.py\nindex 12..34 100644\n{_EDIT}",
            'diff --git "a/\\350\\t" b/y\nsimilarity index 9%\nrename from "\\350\\t"\nrename to y\n',
            "diff --git a/x b/x\nnew file mode 100755\nBinary files /dev/null and b/x differ\n",
            "diff --git a/x b/x\ndeleted file mode 100644\n--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n",
        ],
        [
            f"\n+{PAYLOAD}\n",
            "\nold mode 160000",
            "\ncopy to ",
            "\n@@ -0,0 +1 @@\n",
            "\r\n",
            "\ufeff",
            "\\377",
        ],
    ),
    "reply": Target(
        checks.check_reply,
        [ACCEPT, verdict(1, quote="x"), f"<think>{REJECT}</think>```json\n{ACCEPT}\n```", ACCEPT + ACCEPT],
        [
            "</think>",
            "<thinking>",
            '"scores":',
            "\\ud800",
            "\\u0000",
            "1e999",
            "NaN",
            "null",
            "true",
            '{"a":"',
        ],
    ),
    "push-input": Target(
        checks.check_push_input,
        [f"refs/heads/a {_A} refs/heads/a {_ZEROS}\n(delete) {_ZEROS} refs/heads/b {_A}\n"],
        [f" {_A}", f" {_ZEROS}", f" {'b' * 64}", "\r\n", "\u2028", "\u00a0"],
    ),
    "command": Target(
        checks.check_command,
        ["/judge accept it is right", "/Judge dismiss `a1b2`: wrong", "/judge run", "/judge reject: no"],
        ["/judge ", "accept", "reject", "dismiss", "run", "\u00a0", "\u0130", "\r\n"],
    ),
    "requests": Target(
        checks.check_requests,
        [
            asks({"tool": "read", "path": "a/b.py", "from": 1, "to": "9"}, {"tool": "list"}),
            asks({"tool": "search", "text": "mean(", "path": "./a/"}, {"tool": "run", "script": "true"}),
            f'{{"requests": {{"tool": "definition", "text": "A.b"}}, {ACCEPT[1:]}',
        ],
        [*_JSON_WORDS, "../", "/..", "//", "./", " ", '"requests":', "</think>"],
    ),
    "test-results": Target(
        checks.check_test_results,
        [
            *SAMPLES,
            "# m/a [m/a.test]\na/x.go:3:1: undefined: gone\nFAIL\tm/a [build failed]\n",
            "test a ... ok\n   Doc-tests a\ntest result: ok. 1 passed\n",
            "  1 passing (5ms)\n  1 failing\n  1) a:\n  Error: b\n      at c (test/a.js:1:2)\n",
            "=== short test summary info ===\nSUBFAILED[a] (b=1) a.py::test_a[c] - d\nERROR b.py\n",
            "a\n✖ a.js (1.0ms)\nℹ pass 0\nℹ fail 1\nℹ cancelled 0\nℹ skipped 0\n\n"
            "✖ failing tests:\n\ntest at a.js:1:1\n✖ a.js (1.0ms)\n  'test failed'\n",
        ],
        ["\\ud800", "\n", "  ", "/", "(", "[", "9" * 30, '  File "a", line 1\n', "\n  exitCode: 1", "&#0;"],
    ),
    "lock-file": Target(
        checks.check_lock_file,
        [f"{path}\n{filled(path)}" for path in LOCKS],
        [*_JSON_WORDS, "https://", "git@", "github:", "github.com/", "@", "\\x2f", "\\U000", "\n  ", "#"],
    ),
    "notebook": Target(
        checks.check_notebook,
        [
            notebook(code_cell(f"a\n{PAYLOAD}\n"), code_cell("# b", kind="markdown"), indent=indent)
            for indent in (1, None)
        ],
        [*_JSON_WORDS, '"source":', '"\\u0073ource":', '"tags":', '"cells":', PAYLOAD, "\\r", "\\u2028"],
    ),
    "decisions": Target(
        checks.check_decisions,
        ["# why\nsrc/**/*.py | floats are fine here\n\n/a.py | meant | it rounds | x = a | b\n"],
        ["|", "\r\n", "\ufeff", "\u2028", "\x85", "**/", "*", "[", "]", "[z-a]", "[!", "\\", "!"],
    ),
}
