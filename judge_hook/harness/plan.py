"""A run before it starts: every case read and checked, and no model paid."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from judge_hook import __version__
from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Case, ChangeCase
from judge_hook.core.text import shorten
from judge_hook.core.threads import run_all
from judge_hook.decide import History
from judge_hook.gate import conclude, screen
from judge_hook.git.coverage import digest
from judge_hook.harness.anchors import Anchor, anchor_setup, load_anchors
from judge_hook.harness.cases import CaseIds
from judge_hook.harness.meter import Meter
from judge_hook.harness.results import AnchorResult, CaseResult, Report, Run, Shard
from judge_hook.harness.summary import build_report
from judge_hook.providers.pool import ModelPool
from judge_hook.secrets.masking import mask
from judge_hook.setup import Setup

_TASK_CHARS = 200
_INTERRUPTED = "waiting for replies already paid for (Ctrl-C again drops them); rerun to resume"


class Plan:
    """`anchors` replaces the built-in and configured ones; with none, the run is advisory."""

    def __init__(
        self,
        cases: Iterable[Case],
        setup: Setup,
        shard: Shard | None = None,
        anchors: Sequence[Anchor] | None = None,
    ) -> None:
        self.setup = setup
        self.shard = shard
        self._cases = list(cases) if isinstance(cases, Iterator) else cases
        panel = setup.panel
        if not panel.models:
            anchors = []
        self._anchors = load_anchors(setup) if anchors is None else anchors
        ids, contents, names = CaseIds(), [], []
        for number, case in enumerate(self._cases, 1):
            ids.add(case.case_id, f"case {number}")
            contents.append(_content(case))
            names.append((case.case_id, case.label))
        if not contents:
            raise JudgeError("there are no cases")
        self.content = hash_of(sorted(contents))  # of what the judges see, so no id and no label
        versions = [__version__, panel.prompts.version, panel.rubric.id, panel.models]
        known = [anchor.model_dump_json() for anchor in self._anchors]
        self.run = Run(
            models={str(mode): model for mode, model in panel.models.items()},
            judge_prompt_version=panel.prompts.version,
            rubric_version=panel.rubric.id,
            score_range=(panel.rubric.lowest, panel.rubric.highest),
            fingerprint=hash_of(contents, names, known, versions, setup.config.model_dump_json()),
            total_cases=len(contents),
            total_anchors=len(self._anchors),
            anchor_limits=setup.config.calibration,
        )

    def carry_out(
        self, for_cases: ModelPool, for_anchors: ModelPool, width: int, stop: threading.Event
    ) -> Report:
        shard = self.shard or Shard(1, 1)
        counts = (self.run.total_cases, self.run.total_anchors)
        total = sum(shard.holds(position) for count in counts for position in range(count))
        case_setup = replace(self.setup, panel=replace(self.setup.panel, pool=for_cases))
        anchors_setup = anchor_setup(replace(self.setup, panel=replace(self.setup.panel, pool=for_anchors)))
        progress = self.setup.progress
        results = run_all(
            lambda job: job(),
            self._jobs(shard, case_setup, anchors_setup),
            min(width, max(total, 1)),
            stop=stop,
            on_wait=Meter(total, progress).show,
            on_interrupt=lambda: progress.say(_INTERRUPTED),
        )
        cases = [result for result in results if not isinstance(result, AnchorResult)]
        anchors = [result for result in results if isinstance(result, AnchorResult)]
        if len(results) != total:
            raise JudgeError("the cases changed while they were being judged")
        return build_report(self.run, cases, anchors, self.shard)

    def _jobs(self, shard: Shard, for_cases: Setup, for_anchors: Setup) -> Iterator[Callable[[], CaseResult]]:
        """The anchors are spread through the run, so that a model which changes midway is seen too."""
        due: dict[int, list[int]] = {}
        for index in filter(shard.holds, range(len(self._anchors))):
            due.setdefault(index * self.run.total_cases // len(self._anchors), []).append(index)
        for position, case in enumerate(self._cases):
            for index in due.get(position, ()):
                yield partial(judge_anchor, index, self._anchors[index], for_anchors)
            if shard.holds(position):
                yield partial(_judge_case, position, case, for_cases)


def _content(case: Case) -> str:
    change = case.change if isinstance(case, ChangeCase) else None
    found = change and [change.base, change.head, digest(change)]
    return hash_of(case.model_dump_json(exclude={"case_id", "label"}), found)


def _judge_case(position: int, case: Case, setup: Setup) -> CaseResult:
    if isinstance(case, ChangeCase) and case.change.before:  # its own repository's attributes and guidance
        setup = replace(setup, policy=setup.policy._replace(attributes=case.change.before))
    return CaseResult(
        position=position,
        case_id=case.case_id,
        layer=case.layer,
        label=case.label,
        task=shorten(" ".join(mask(case.input)[: 2 * _TASK_CHARS].split()), _TASK_CHARS),
        # A measurement is no verdict on anyone's work: it is not logged, and nothing overrides it.
        outcome=conclude(screen(case, setup), setup, History(), None),
    )


def judge_anchor(position: int, anchor: Anchor, setup: Setup) -> AnchorResult:
    result = _judge_case(position, anchor, setup)
    return AnchorResult(**dict(result), drift=anchor.drift(result.outcome.average, setup.panel.rubric))
