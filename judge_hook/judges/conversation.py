"""One judge's conversation about one chunk: turns of look-ups, a verdict, and the verdict's scripts."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from judge_hook.core.records import Defect, Fault, Lookup, Mode, Requirement, Round, Usage
from judge_hook.evidence.scripts import REPRODUCER_STAGES
from judge_hook.judges import proving
from judge_hook.judges.brief import Brief
from judge_hook.judges.chunks import Excerpt
from judge_hook.judges.lookups.session import Answered, LookupSession, describe_activity, describe_results
from judge_hook.judges.pace import Pace
from judge_hook.judges.panel import Panel
from judge_hook.judges.quotes import locate, locate_requirement
from judge_hook.judges.reply import Reply, Requests, parse_reply, parse_turn
from judge_hook.judges.reply_form import ReplyForm
from judge_hook.providers.base import OWN_HARDWARE, Message, Request
from judge_hook.providers.model import Answer, Failure, Result, Turn, Waiting
from judge_hook.providers.prices import BYTES_PER_TOKEN, prompt_tokens
from judge_hook.secrets.masking import mask

_NO_VERDICT = Fault(code="no_verdict", message="the judge asked for more at its last turn")
_WAITING = Fault(code="provider_error", message="the request waits for its batch")


class Opinion(NamedTuple):
    """How a conversation ended: with a reply whose quotes and scripts are checked, or with a fault."""

    reply: Reply | None
    fault: Fault | None
    model: str
    usage: Usage
    turns: int
    requirements: Sequence[Requirement]
    lookups: Sequence[Lookup]
    looked_up: Sequence[Excerpt]


class Conversation:
    """Runs one judge's model calls on a chunk, up to a verdict. Raises NoModel if it cannot be asked."""

    def __init__(
        self, panel: Panel, mode: Mode, brief: Brief, form: ReplyForm, earlier: Sequence[Round], sample: int
    ) -> None:
        self._panel, self._mode, self._brief, self._form = panel, mode, brief, form
        self._earlier, self._sample = earlier, sample
        self._prompts = panel.prompts
        self._model = panel.model(mode)
        self._answered_by = self._model.info.name
        self._lookups = LookupSession(brief)
        self._pace = self._first_pace()
        self._messages: list[Message] = []
        self._usage: list[Usage] = []
        self._activity = ""

    def opinion(self) -> Opinion:
        """Run the conversation to its end, and return the judge's verdict or the fault."""
        allowance = self._panel.allowance
        with allowance.conversation() if allowance else nullcontext():
            return self._take_turns()

    def _take_turns(self) -> Opinion:
        message = self._prompts.opening(self._mode, self._brief, self._form, self._earlier)
        while True:
            is_last = self._must_decide() or self._is_near_the_cap(message)
            result = self._ask(message, is_last)
            if not is_last and _timed_out(result) and self._pace.has_only_the_reserve():
                is_last = True
                result = self._ask(message, is_last)
            if not isinstance(result, Answer):
                return self._ended(fault=result.fault if isinstance(result, Failure) else _WAITING)
            if isinstance(result.value, Reply):
                return self._with_proofs(result.value)
            if is_last:
                return self._ended(fault=_NO_VERDICT)
            message = self._look_up(result.value)

    @property
    def _turns_taken(self) -> int:
        return len(self._messages) // 2

    def _first_pace(self) -> Pace:
        slowness = self._model.info.capacity.slowness
        turns = [round_.usage.seconds / max(round_.usage.calls, 1) for round_ in self._earlier]
        # A reject that contradicts the quick judge needs the tiebreaker.
        may_be_disputed = self._mode == "deep" and any(one.verdict == "accept" for one in self._earlier)
        seconds_left = partial(self._panel.pool.seconds_left, self._model)
        return Pace(seconds_left, max(turns, default=0) / slowness, later_turns=int(may_be_disputed))

    def _must_decide(self) -> bool:
        # A judge that was offered no tools and asks all the same gets one answer.
        allowed = self._panel.config.max_turns if self._brief.tools else 2
        if self._mode == "quick" or self._turns_taken + 1 >= allowed:
            return True
        return not self._pace.has_time_for(turns=2)

    def _is_near_the_cap(self, message: str) -> bool:
        """Whether the budget might not cover a verdict after another turn of look-ups."""
        allowance, info = self._panel.allowance, self._model.info
        if not allowance:
            return False
        system = self._prompts.system(self._mode, self._brief, self._form)
        request = Request(system, [*self._messages, Message("user", message)], self._form.schema())
        # The results lengthen one of the two turns, so each is counted with half of them.
        results = self._brief.lookup_chars // BYTES_PER_TOKEN // 2
        account = allowance.account(info.name, info.capacity)
        return not allowance.has_room_for_lookups(account, prompt_tokens(request) + results)

    def _ask(self, message: str, is_last: bool) -> Result[Reply | Requests]:
        """Send one message to the model. If it answers, both are added to the conversation's history."""
        sent = Message("user", "\n\n".join(filter(None, [message, self._closing_line(is_last)])))
        form = self._form
        if is_last and self._model.info.capacity == OWN_HARDWARE:
            form = form._replace(tools=())  # forces a small model to decide; a vendor's cache would miss
        request = Request(
            system=self._prompts.system(self._mode, self._brief, self._form),
            messages=[*self._messages, sent],
            schema=form.schema(),
            sample=self._sample,
            may_continue=bool(form.tools) and not is_last,
        )
        parse = parse_reply if self._mode == "quick" else parse_turn
        turn: Turn[Reply | Requests] = Turn(
            request=request,
            read=partial(parse, rubric=form.rubric, dimensions=form.dimensions),
            seconds=getattr(self._panel.config.timeouts, self._mode),
            status=f"{self._mode} judge ({self._model.info.name}){self._activity}",
            allowance=self._panel.allowance,
        )
        if request.may_continue:
            turn = replace(turn, reserve=self._pace.turn_seconds)
        result = self._model.ask(turn)
        self._usage.append(result.usage)
        if isinstance(result, Answer):
            self._messages += [sent, Message("assistant", result.text)]
            self._answered_by = result.model
            self._pace.record(result.usage.seconds / self._model.info.capacity.slowness)
        return result

    def _closing_line(self, is_last: bool) -> str:
        if not self._form.tools and not self._messages:
            return ""
        if is_last:
            return self._prompts.line("last_turn")
        return self._prompts.line("next_turn", turn=self._turns_taken + 1, turns=self._panel.config.max_turns)

    def _look_up(self, requests: Requests) -> str:
        """Carry out a turn's requests, and write the message that holds their results."""
        seconds = self._pace.script_seconds(turns_after=1)
        answers = self._lookups.answer(requests.listed, self._turns_taken, seconds)
        self._activity = f" is looking at {describe_activity(answers)}"
        return "\n\n".join(self._result_section(number, answer) for number, answer in enumerate(answers, 1))

    def _result_section(self, number: int, answer: Answered) -> str:
        return self._prompts.section("result", answer.render(), number=number, tool=answer.request.tool)

    def _with_proofs(self, reply: Reply) -> Opinion:
        """Run the verdict's reproducers, and end the conversation.

        If none shows its defect, the judge may see their output and revise its verdict once.
        """
        reply = self._checked(reply, [])
        unproven = proving.awaiting_answer(reply.improvements, self._lookups.scripts_seen)
        if not unproven or not self._pace.has_time_for(turns=1):
            return self._ended(reply)
        self._lookups.scripts_seen.update(defect.reproducer for defect in unproven)
        self._activity = " is looking at its reproducer's output"
        result = self._ask("\n\n".join(map(self._proof_section, unproven)), is_last=True)
        if isinstance(result, Waiting):
            return self._ended(fault=_WAITING)
        if isinstance(result, Answer) and isinstance(result.value, Reply):
            return self._ended(self._checked(result.value, reply.improvements))
        return self._ended(reply)

    def _proof_section(self, defect: Defect) -> str:
        proof = defect.proof
        if not proof:
            return ""
        text = f"{defect.issue}\n{describe_results(proof.base, proof.head)}"
        return self._prompts.section(proof.why or proof.status, text, "output")

    def _checked(self, reply: Reply, listed_before: Sequence[Defect]) -> Reply:
        """Look up each defect's quote, and run its reproducer."""
        if not reply.improvements:
            return reply
        task = mask(self._brief.task_text)
        defects = [locate(defect, self._quotable(), task) for defect in reply.improvements]
        if self._brief.runner and self._mode != "quick":
            seconds = self._pace.script_seconds(turns_after=0, runs=REPRODUCER_STAGES)
            defects = proving.proven(defects, self._brief.runner, seconds, self._lookups.scripts_seen, task)
        of_earlier_rounds = [defect for round_ in self._earlier for defect in round_.improvements]
        defects = proving.with_earlier_failures(defects, [*of_earlier_rounds, *listed_before])
        return reply._replace(improvements=defects)

    def _quotable(self) -> list[Excerpt]:
        return [*self._brief.chunk, *self._brief.related, *self._lookups.shown]

    def _ended(self, reply: Reply | None = None, fault: Fault | None = None) -> Opinion:
        listed = reply.requirements if reply and self._form.requirements else ()
        return Opinion(
            reply=reply,
            fault=fault,
            model=self._answered_by,
            usage=Usage.total(self._usage),
            turns=len(self._usage),
            requirements=[locate_requirement(requirement, self._quotable()) for requirement in listed],
            lookups=self._lookups.log,
            looked_up=self._lookups.shown,
        )


def _timed_out(result: Result[Reply | Requests]) -> bool:
    return isinstance(result, Failure) and result.fault.code == "timeout"
