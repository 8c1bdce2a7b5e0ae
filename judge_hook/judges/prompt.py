"""Put a request together from the versioned texts in `prompts/`."""

import hashlib
import re
from collections.abc import Collection, Sequence
from string import Template
from typing import NamedTuple

from judge_hook.config.table import parse_toml
from judge_hook.core.bundled import bundled
from judge_hook.core.change import Change, Files
from judge_hook.core.errors import JudgeError
from judge_hook.core.fence import fenced
from judge_hook.core.records import Case, ChangeCase, Finding, Mode, Round
from judge_hook.core.text import decode, printable
from judge_hook.git.task import is_vague
from judge_hook.judges.chunks import Chunk, Excerpt, title_of
from judge_hook.judges.protocol import WHOLE
from judge_hook.judges.reply import reply_schema, reply_shape
from judge_hook.judges.rubric import Rubric
from judge_hook.providers.base import Message, Request
from judge_hook.secrets.masking import mask

MAX_LISTED = 300
_TEXTS = ("quick", "deep", "tiebreaker", "whole")
_CONTROL_TOKEN = re.compile(r"<[|｜]([\w▁]{1,40})[|｜]>|<((?:start|end)_of_turn)>")


class Brief(NamedTuple):
    """All that one chunk's judges are told."""

    case: Case
    change: Change
    chunk: Chunk
    part: int
    parts: int
    notes: Sequence[Finding]
    related: Sequence[Excerpt] = ()
    guidance: str = ""


def has_task(case: Case) -> bool:
    if isinstance(case, ChangeCase) and case.task_is_claim:
        return bool(case.acceptance) or not is_vague(case.input)
    return bool(case.input.strip() or case.acceptance)


class Prompts:
    def __init__(self, own_folder: str | None, policy: Files) -> None:
        folder = bundled("prompts")
        index = parse_toml((folder / "prompts.toml").read_bytes(), "prompts.toml")
        self.version: str = index["version"]
        self._lines: dict[str, str] = index["lines"]
        self._texts = {name: (folder / f"{name}.md").read_text("utf-8") for name in _TEXTS}
        if own_folder:
            own = {name: policy.read(f"{own_folder.rstrip('/')}/{name}.md") for name in _TEXTS}
            if not any(own.values()):
                raise JudgeError(f"{own_folder} holds none of {', '.join(f'{name}.md' for name in _TEXTS)}")
            self._texts |= {name: decode(data).replace("\r\n", "\n") for name, data in own.items() if data}
            self.version += "+" + hashlib.sha256(ascii(self._texts).encode()).hexdigest()[:6]

    def request(
        self, mode: Mode, brief: Brief, rubric: Rubric, dimensions: Collection[str], earlier: Sequence[Round]
    ) -> Request:
        text = self._texts["whole" if brief.part == WHOLE else "quick" if mode == "quick" else "deep"]
        own = {name.lower(): question for name, question in brief.case.rubric.items()}
        questions = (f"- {name}: {own.get(name) or rubric.dimensions[name].question}" for name in dimensions)
        system = Template(text + (self._texts[mode] if mode == "tiebreaker" else "")).safe_substitute(
            dimensions="\n".join(questions), scale=rubric.scale, shape=reply_shape(dimensions)
        )
        others = "\n".join(f"- {name}: {own[name]}" for name in own if name not in rubric.dimensions)
        parts = [
            self._section("guidance", brief.guidance),
            *self._task(brief),
            self._section("questions", others),
            self._section("related", "\n".join(excerpt.render() for excerpt in brief.related)),
            *self._work(brief),
            self._section("earlier", "\n".join(map(_opinion, earlier)) if mode == "tiebreaker" else ""),
        ]
        question = Message("user", "\n\n".join(filter(None, parts)))
        return Request(system.strip(), [question], reply_schema(rubric, dimensions))

    def _task(self, brief: Brief) -> list[str]:
        case = brief.case
        found = case if isinstance(case, ChangeCase) else None
        if has_task(case):
            parts = [
                self._section(
                    "claimed_task" if found and found.task_is_claim else "task", case.input, "task"
                ),
                self._section("acceptance", case.acceptance),
                self._lines["step" if found and not found.whole else "whole"]
                if brief.parts == 1 or brief.part == WHOLE
                else "",
            ]
        else:
            parts = [self._lines["no_task"]]
        if found:
            parts += [self._section("claims", found.claims), self._section("background", found.background)]
            parts.append(self._lines["conversation"] if found.from_conversation else "")
        return parts

    def _work(self, brief: Brief) -> list[str]:
        paths = {excerpt.path for excerpt in brief.chunk}
        notes = [_note(note) for note in brief.notes if note.path in paths or not note.path]
        sees_all = brief.parts == 1 and len(paths) == len(brief.change.files)
        part = Template(self._lines["part"]).substitute(part=brief.part, parts=brief.parts)
        kind = "overview" if brief.part == WHOLE else "answer" if brief.change.is_answer else "change"
        return [
            self._section("files", "" if sees_all else _file_list(brief.change)),
            part if brief.parts > 1 and brief.part != WHOLE else "",
            self._section("notes", _listed(notes)),
            self._section(kind, "\n".join(excerpt.render() for excerpt in brief.chunk)),
        ]

    def _section(self, line: str, text: str, tag: str = "") -> str:
        """The tag holds the text's own hash, so the text cannot close it."""
        if not text.strip():
            return ""
        text = _CONTROL_TOKEN.sub(lambda token: f"<¦{token[1] or token[2]}¦>", mask(text).strip("\n"))
        return f"{self._lines[line]}\n{fenced(tag or line, text)}"


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - MAX_LISTED:,} more"] if len(lines) > MAX_LISTED else []
    return "\n".join(lines[:MAX_LISTED] + more)


def _file_list(change: Change) -> str:
    return _listed(
        [title_of(file) + (f" not shown: {file.skipped}" if file.skipped else "") for file in change.files]
    )


def _note(note: Finding) -> str:
    place = f"{note.path}:{note.line}" if note.line else note.path or ""
    return printable(f"{place} {note.rule}: {note.message}".strip())


def _opinion(round_: Round) -> str:
    defects = (
        f"\n  - {one.location if one.found_in else '(quote not found)'} `{one.quote}`: {one.issue}"
        for one in round_.improvements
    )
    return f"{round_.mode} judge: {round_.verdict}, {round_.scores}. {round_.reasoning}{''.join(defects)}"
