"""Put a judge's messages together from the versioned texts in `prompts/`."""

import hashlib
import re
from collections.abc import Sequence
from string import Template

from judge_hook.config.table import parse_toml
from judge_hook.core.bundled import bundled
from judge_hook.core.change import Change, Files
from judge_hook.core.errors import JudgeError
from judge_hook.core.fence import fenced
from judge_hook.core.records import Case, ChangeCase, Defect, Finding, Mode, Round
from judge_hook.core.text import decode, first_of, printable
from judge_hook.judges.brief import Brief, has_task, is_whole_task
from judge_hook.judges.chunks import Excerpt, title_of
from judge_hook.judges.protocol import WHOLE
from judge_hook.judges.reply_form import ReplyForm
from judge_hook.judges.rubric import Rubric
from judge_hook.providers.base import Message, Request
from judge_hook.secrets.masking import mask

MAX_LISTED = 300
_JUDGES_TEXTS = ("quick", "deep", "tiebreaker", "whole")
_TOOLS_TEXTS = ("lookups", "runs", "reproducers")
_CONTROL_TOKEN = re.compile(r"<[|｜]([\w▁]{1,40})[|｜]>|<((?:start|end)_of_turn)>")


class Prompts:
    """The built-in prompts, or the user's own in their place."""

    def __init__(self, own_folder: str | None, policy: Files) -> None:
        folder = bundled("prompts")
        index = parse_toml((folder / "prompts.toml").read_bytes(), "prompts.toml")
        self.version: str = index["version"]
        self._lines: dict[str, str] = index["lines"]
        names = (*_JUDGES_TEXTS, *_TOOLS_TEXTS)
        self._texts = {name: (folder / f"{name}.md").read_text("utf-8") for name in names}
        if own_folder:
            self._texts |= _own_texts(own_folder, names, policy)
            self.version += "+" + hashlib.sha256(ascii(self._texts).encode()).hexdigest()[:6]

    def form(self, mode: Mode, brief: Brief, rubric: Rubric, dimensions: Sequence[str]) -> ReplyForm:
        """Choose the fields of a judge's reply. Tools are offered only if the prompt explains them."""
        template = self._template(mode, brief)
        investigates = mode != "quick" and "$tools" in template
        lists_requirements = is_whole_task(brief.case) and brief.sees_all_parts and not rubric.per_dimension
        return ReplyForm(
            rubric,
            dimensions,
            tools=brief.tools if investigates else (),
            reproducers=investigates and bool(brief.runner),
            requirements=lists_requirements and "$requirements" in template,
        )

    def system(self, mode: Mode, brief: Brief, form: ReplyForm) -> str:
        """Write the system prompt. It holds no text of the change, so vendors' prompt caches hit."""
        own_questions = _own_questions(brief)
        questions = [
            f"- {name}: {own_questions.get(name) or form.rubric.dimensions[name].question}"
            for name in form.dimensions
        ]
        offered = {"lookups": bool(form.tools), "runs": "run" in form.tools, "reproducers": form.reproducers}
        text = Template(self._template(mode, brief)).safe_substitute(
            dimensions="\n".join(questions),
            scale=form.rubric.scale,
            tools="\n".join(self._texts[name] for name in _TOOLS_TEXTS if offered[name]),
            requirements=self.line("requirements") if form.requirements else "",
            shape=form.shape(),
        )
        return re.sub(r"\n{3,}", "\n\n", text).strip()

    def opening(self, mode: Mode, brief: Brief, form: ReplyForm, earlier: Sequence[Round]) -> str:
        """Write the first message: the guidance, the task and the work."""
        further_questions = [
            f"- {name}: {question}"
            for name, question in _own_questions(brief).items()
            if name not in form.rubric.dimensions
        ]
        opinions = [_opinion(round_) for round_ in earlier] if mode == "tiebreaker" else []
        sandbox = brief.runner.hint if brief.runner and form.reproducers else ""
        parts = [
            self.section("guidance", brief.guidance),
            self.section("path_rules", brief.path_rules, "rules"),
            *self._task(brief),
            self.section("questions", "\n".join(further_questions)),
            self.section("related", _rendered(brief.related)),
            self.section("absent", ", ".join(brief.absent_names)),
            *self._work(brief),
            self.section("sandbox", sandbox),
            self.section("earlier", "\n".join(opinions)),
        ]
        return "\n\n".join(filter(None, parts))

    def quick_request(self, brief: Brief, rubric: Rubric) -> Request:
        """The whole request that the quick judge gets, for trying a model out."""
        form = self.form("quick", brief, rubric, list(rubric.dimensions))
        opening = Message("user", self.opening("quick", brief, form, ()))
        return Request(self.system("quick", brief, form), [opening], form.schema())

    def line(self, name: str, **values: object) -> str:
        """One of the sentences in `prompts.toml`."""
        return Template(self._lines[name]).substitute(values)

    def section(self, name: str, text: str, tag: str = "", **values: object) -> str:
        """Introduce untrusted text with a sentence, and mask and fence it. No text gives no section."""
        if not text.strip():
            return ""
        masked = mask(text).strip("\n")
        defused = _CONTROL_TOKEN.sub(lambda token: f"<¦{token[1] or token[2]}¦>", masked)
        return f"{self.line(name, **values)}\n{fenced(tag or name, defused)}"

    def _template(self, mode: Mode, brief: Brief) -> str:
        if brief.part == WHOLE:
            text = self._texts["whole"]
        else:
            text = self._texts["quick" if mode == "quick" else "deep"]
        return text + self._texts["tiebreaker"] if mode == "tiebreaker" else text

    def _task(self, brief: Brief) -> list[str]:
        case = brief.case
        parts = [self.line("no_task")]
        if has_task(case):
            is_claim = isinstance(case, ChangeCase) and case.task_is_claim
            parts = [
                self.section("claimed_task" if is_claim else "task", case.input, "task"),
                self.section("acceptance", case.acceptance),
                *self._documents(case, of_task=True),
            ]
            if brief.sees_all_parts:
                parts.append(self.line("whole" if is_whole_task(case) else "step"))
        if isinstance(case, ChangeCase):
            parts += [self.section("claims", case.claims), self.section("background", case.background)]
            parts += self._documents(case, of_task=False)
            parts.append(self.section("unread", "\n".join(case.unread_documents)))
            parts.append(self.section("closing_words", case.closing_words, "claims"))
            if case.from_conversation:
                parts.append(self.line("conversation"))
        return parts

    def _documents(self, case: Case, of_task: bool) -> list[str]:
        """The sections for the plans and tickets of the task, or for those of its background."""
        sections = []
        for document in case.documents if isinstance(case, ChangeCase) else []:
            if document.is_task == of_task:
                line = document.kind if of_task else "background_document"
                sections.append(self.section(line, f"{document.name}\n\n{document.text}", document.kind))
        return sections

    def _work(self, brief: Brief) -> list[str]:
        paths = {excerpt.path for excerpt in brief.chunk}
        parts = []
        if brief.parts > 1 or len(paths) < len(brief.change.files):
            parts.append(self.section("files", _file_list(brief.change)))
        if not brief.sees_all_parts:
            parts.append(self.line("part", part=brief.part, parts=brief.parts))
        notes = [_note(note) for note in brief.notes if note.path in paths or not note.path]
        parts.append(self.section("notes", _listed(notes)))
        parts.append(self.section("team_decisions", brief.decided.reasons_for(paths), "decisions"))
        parts.append(self.section("accepted", brief.decided.accepted_in(paths)))
        kind = "answer" if brief.change.is_answer else "change"
        if brief.part == WHOLE:
            kind = "overview"
        return [*parts, self.section(kind, _rendered(brief.chunk))]


def _own_texts(folder: str, names: Sequence[str], policy: Files) -> dict[str, str]:
    texts = {}
    for name in names:
        if data := policy.read(f"{folder.rstrip('/')}/{name}.md"):
            texts[name] = decode(data).replace("\r\n", "\n")
    if not texts:
        raise JudgeError(f"{folder} holds none of {', '.join(f'{name}.md' for name in names)}")
    return texts


def _own_questions(brief: Brief) -> dict[str, str]:
    return {name.lower(): question for name, question in brief.case.rubric.items()}


def _rendered(excerpts: Sequence[Excerpt]) -> str:
    return "\n".join(excerpt.render() for excerpt in excerpts)


def _listed(lines: list[str]) -> str:
    return "\n".join(first_of(lines, MAX_LISTED))


def _file_list(change: Change) -> str:
    lines = []
    for file in change.files:
        lines.append(f"{title_of(file)} not shown: {file.skipped}" if file.skipped else title_of(file))
    return _listed(lines)


def _note(note: Finding) -> str:
    place = f"{note.path}:{note.line}" if note.line else note.path or ""
    return printable(f"{place} {note.rule}: {note.message}".strip())


def _opinion(round_: Round) -> str:
    lines = [f"{round_.mode} judge: {round_.verdict}, {round_.scores}. {round_.reasoning}"]
    lines += [f"  - {_held_against(defect)}" for defect in round_.improvements]
    return "\n".join(lines)


def _held_against(defect: Defect) -> str:
    place = defect.location if defect.found_in else "(quote not found)"
    text = f"{place} `{defect.quote}`: {defect.issue}"
    if defect.severity:
        text += f" ({defect.severity})"
    if defect.proof:
        text += f" Its script: {defect.proof.status.replace('_', ' ')}."
    return text
