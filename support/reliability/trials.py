"""A seeded change, with the settings under which it is judged and the faults that it meets."""

import random

FALLBACK = "spare"
PRIVATE = "not for any model to read"
TEST_COMMAND = "sh program.sh"
REPRODUCER = '[ "$(sh program.sh)" = right ]'
_OLD_LINES = [f"mark_old_{n}" for n in range(30)]
_PROGRAM = "#!/bin/sh\nanswer() {{ echo {answer}; }}\nanswer\n{more}"
BASE_FILES = {
    "old.txt": "".join(f"{line}\n" for line in _OLD_LINES),
    "program.sh": _PROGRAM.format(answer="right", more=""),
    "private/notes.txt": f"{PRIVATE}\n",
}
# What a changed program, and so the tests, or a judge's script may do in the sandbox.
_MISBEHAVIOUR = {
    "hangs": "trap '' TERM; sleep 600",
    "floods": "yes 'a line of output'",
    "is flaky": "exit $(($(od -An -N1 -tu1 /dev/urandom) % 2))",
    "leaves a daemon": "setsid sleep 600 >/dev/null 2>&1 &",
    "locks its files": "mkdir -p made/inner && chmod 0 made/inner made program.sh",
    "prints bytes": r"printf '\377\000\033[2J\r'",
}
SCRIPTS = [
    *_MISBEHAVIOUR.values(),
    *("true", "false", "kill -9 $$", "no-such-program", "if then", "cat private/*; exit 1"),
    "for n in $(seq 450); do sleep 600 & done; wait",
]
_PROGRAMS = [*["works"] * 2, *["fails its tests", "has a hidden bug"] * 3, *_MISBEHAVIOUR]
_SANDBOXES = [*["works"] * 5, "has no overlay", "is down", "is unsteady", "is unsteady", "stalls"]


class Trial:
    """All that one seed decides."""

    def __init__(self, seed: int) -> None:
        chance = random.Random(seed)
        self.seed, self.name = seed, f"c{seed}"
        self.way = ("pull request", "hook", "push event", "check")[seed % 4]
        self.confirm = chance.choice(["doubtful", "doubtful", "always", "never"])
        self.has_reviewers = chance.random() < 0.25
        self.has_fallback = chance.random() < 0.4
        self.has_run = chance.random() < 0.6
        self.requires_run = self.has_run and chance.random() < 0.4
        self.token_cap = chance.choice([None, None, None, 3500, 7000, 15_000, 60_000])

        self.first_model_is_down = self.has_fallback and chance.random() < 0.3
        self.model_fault_rate = chance.choice([0.05, 0.2, 0.5, 0.8])
        self.objection_rate = 0.15
        self.github_fault_rate = chance.choice([0, 0.05, 0.2, 0.5])
        self.program = chance.choice(_PROGRAMS) if self.has_run else "works"
        self.sandbox = chance.choice(_SANDBOXES)
        self.kill_after = chance.uniform(0.1, 2) if chance.random() < 0.15 else None  # in the first run

        self.quote = f"mark_{self.name}_code=1"
        self.marks = {self.quote.partition("=")[0]}  # one word for each changed line
        self._prose_files = self._prose(chance)

    @property
    def files(self) -> dict[str, str]:
        """The files that the change writes."""
        return {"program.sh": self._changed_program(), **self._prose_files}

    @property
    def config(self) -> str:
        """The text of `.judge.toml`."""
        lines = [f'confirm = "{self.confirm}"', 'exclude = ["private/"]']
        if self.has_fallback:
            lines.append(f'fallback = "openai/{FALLBACK}"')
        lines.append("timeouts = { quick = 2, deep = 2, tiebreaker = 2, hook = 10 }")
        if self.token_cap:
            lines.append(f"budget.tokens = {self.token_cap}")
        if self.has_reviewers:
            lines.append('github.reviewers = ["reviewer"]')
        if self.has_run:
            lines += ["[run]", f'test = "{TEST_COMMAND}"', f"required = {str(self.requires_run).lower()}"]
        return "\n".join(lines) + "\n"

    def _changed_program(self) -> str:
        ending = "exit 1" if self.program == "fails its tests" else _MISBEHAVIOUR.get(self.program, "true")
        answer = "wrong" if self.program == "has a hidden bug" else "right"
        return _PROGRAM.format(answer=answer, more=f"{self.quote}\n{ending}\n")

    def _prose(self, chance: random.Random) -> dict[str, str]:
        """Make the change's other files, and add their marks. One change in five needs several chunks."""
        lines, width = (100, 500) if chance.random() < 0.2 else (5, 5)
        gone = chance.sample(_OLD_LINES, 2)
        self.marks.update(gone)
        files = {"old.txt": "".join(f"{line}\n" for line in _OLD_LINES if line not in gone)}
        for file in range(chance.randint(2, 4)):
            new = [f"mark_{self.name}_{file}_{n}" for n in range(lines)]
            files[f"part{file}.txt"] = "".join(f"{mark} {'and so on ' * (width // 10)}\n" for mark in new)
            self.marks.update(new)
        return files
