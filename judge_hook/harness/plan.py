"""A run of `eval` or `backtest`: every case is read and checked first, and only then is a model paid."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from judge_hook import __version__
from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Case, ChangeCase
from judge_hook.core.threads import run_all
from judge_hook.git.coverage import digest
from judge_hook.harness.anchors import Anchor, load_anchors
from judge_hook.harness.cases import CaseIds, DeferredCase
from judge_hook.harness.measure import measure_anchor, measure_case
from judge_hook.harness.meter import Meter
from judge_hook.harness.results import WHOLE_RUN, AnchorResult, CaseResult, Report, Run, Shard
from judge_hook.harness.state import RunState
from judge_hook.harness.summary import build_report
from judge_hook.providers.pool import ModelPool
from judge_hook.setup import Setup
from judge_hook.store.calibration import Calibrations

_INTERRUPTED = "waiting for replies already paid for (Ctrl-C again drops them); rerun to resume"


class Plan:
    """The cases and the anchors of one run, and what identifies it. Raises JudgeError.

    `anchors` replaces the built-in and configured ones. With none, the run is advisory.
    With `calibrations`, these count for the cases as they do for a push.
    """

    def __init__(
        self,
        cases: Iterable[Case],
        setup: Setup,
        shard: Shard | None = None,
        anchors: Sequence[Anchor] | None = None,
        calibrations: Calibrations | None = None,
    ) -> None:
        self.setup = setup
        self.shard = shard
        self.has_deferred_cases = False
        self._calibrations = calibrations
        self._cases = list(cases) if isinstance(cases, Iterator) else cases  # they are read again
        if not setup.panel.models:
            anchors = []
        self._anchors = load_anchors(setup) if anchors is None else anchors

        ids = CaseIds()
        contents, ids_and_labels = [], []
        for number, case in enumerate(self._cases, 1):
            ids.add(case.case_id, f"case {number}")
            self.has_deferred_cases |= isinstance(case, DeferredCase)
            contents.append(_content_hash(case))
            ids_and_labels.append((case.case_id, case.label))
        if not contents:
            raise JudgeError("there are no cases")
        self.content_hash = hash_of(sorted(contents))
        self.run = self._describe(contents, ids_and_labels)
        self.state = RunState(setup.store, self.run, shard)

    def _describe(self, contents: Sequence[str], ids_and_labels: Sequence[object]) -> Run:
        panel, config = self.setup.panel, self.setup.config
        anchors = [anchor.model_dump_json() for anchor in self._anchors]
        versions = [__version__, panel.prompts.version, panel.rubric.id, panel.models]
        if self.setup.runs_cases:
            versions.append("run")
        # A run that is resumed with a larger budget is still the same run.
        settings = config.model_dump_json(exclude={"budget", "fallback"})
        return Run(
            models={str(mode): model for mode, model in panel.models.items()},
            judge_prompt_version=panel.prompts.version,
            rubric_version=panel.rubric.id,
            score_range=(panel.rubric.lowest, panel.rubric.highest),
            fingerprint=hash_of(contents, ids_and_labels, anchors, versions, settings),
            total_cases=len(contents),
            total_anchors=len(self._anchors),
            anchor_limits=config.calibration,
        )

    def carry_out(
        self, for_cases: ModelPool, for_anchors: ModelPool, width: int, stop: threading.Event
    ) -> Report:
        """Judge this shard's cases and anchors with these models, `width` at a time."""
        shard = self.shard or WHOLE_RUN
        total = len(shard.positions(self.run.total_cases)) + len(shard.positions(self.run.total_anchors))
        progress = self.setup.progress
        results = run_all(
            lambda job: job(),
            self._jobs(shard, self._setup_with(for_cases), self._setup_with(for_anchors)),
            min(width, max(total, 1)),
            stop=stop,
            on_wait=Meter(total, progress).show,
            on_interrupt=lambda: progress.say(_INTERRUPTED),
        )
        if len(results) != total:
            raise JudgeError("the cases changed while they were being judged")
        cases = [result for result in results if not isinstance(result, AnchorResult)]
        anchors = [result for result in results if isinstance(result, AnchorResult)]
        return build_report(self.run, cases, anchors, self.shard)

    def _setup_with(self, pool: ModelPool) -> Setup:
        return replace(self.setup, panel=replace(self.setup.panel, pool=pool))

    def _jobs(self, shard: Shard, for_cases: Setup, for_anchors: Setup) -> Iterator[Callable[[], CaseResult]]:
        """Yield the work, with the anchors spread through it to catch a model that changes midway."""
        anchors_before: dict[int, list[int]] = {}
        for index in shard.positions(len(self._anchors)):
            position = index * self.run.total_cases // len(self._anchors)
            anchors_before.setdefault(position, []).append(index)
        for position, case in enumerate(self._cases):
            for index in anchors_before.get(position, ()):
                yield partial(measure_anchor, index, self._anchors[index], for_anchors)
            if shard.holds(position):
                yield partial(measure_case, position, case, for_cases, self._calibrations)


def _content_hash(case: Case) -> str:
    """Hash what the judges see of a case, which leaves out its id and its label."""
    commits = None
    if isinstance(case, ChangeCase):
        commits = [case.change.base, case.change.head, digest(case.change)]
    return hash_of(case.model_dump_json(exclude={"case_id", "label"}), commits)
