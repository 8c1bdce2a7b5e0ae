"""The Action's entry point: handle the event, write the outputs, and decide whether the job fails."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.github.api import runner
from judge_hook.github.handlers import events
from judge_hook.github.handlers.drift import calibrate_judges
from judge_hook.github.handlers.failure import report_failure
from judge_hook.github.handlers.inputs import Inputs
from judge_hook.github.handlers.run import Result, Run
from judge_hook.github.handlers.schedule import sweep
from judge_hook.github.handlers.setup_cache import renew_downloads
from judge_hook.github.state.effects import status_of
from judge_hook.render.console import show


def run_job(inputs: Inputs) -> bool:
    """Do what the event calls for, and return whether the job passes. Raises if Judge could not run."""
    run = Run(inputs)
    stored = runner.store_contents(inputs.store) if inputs.store else {}
    try:
        return _work(run)
    except Exception as error:
        passes = _after_failure(run, error)
        if passes is None:
            raise
        return passes
    finally:
        _say_what_to_save(run, stored)
        for warning in dict.fromkeys(run.warnings):
            _say(run, runner.command("warning", warning, title="Judge"))


def _work(run: Run) -> bool:
    failing_states = run.inputs.failing_states()
    if run.inputs.calibrate:
        passed, report = calibrate_judges(run)
        _say(run, report)
        runner.write_summary([report])
        return passed or not failing_states
    if events.is_sweep(run):
        _show(run, sweep(run))
        return True

    result = events.handle(run)
    if not result:
        _show(run, [])
        return True
    _show_one(run, result)
    renew_downloads(run)
    state = status_of(result.outcome).state
    if not result.posted:  # then the job is all that stands between the change and a merge
        return state == "success"
    return state not in failing_states


def _after_failure(run: Run, error: Exception) -> bool | None:
    """Report a run that could not finish. Returns whether the job passes, or None if it ends in error."""
    message = str(error) if isinstance(error, JudgeError) else type(error).__name__
    passes, secrets = report_failure(run, message)
    level = "warning" if passes or secrets else "error"
    _say(run, runner.command(level, f"Judge could not run: {message}"))
    if secrets:
        _show_one(run, secrets)
        return False
    runner.write_outputs({"verdict": "error"})
    return True if passes else None


def _show(run: Run, results: Sequence[Result]) -> None:
    format_name = run.inputs.options.format
    if not results and format_name == "text":
        print("judge: nothing to do for this event")
    show([result.outcome for result in results], format_name)
    runner.write_summary([result.summary for result in results])


def _show_one(run: Run, result: Result) -> None:
    """Print the result for a single change, and write its summary, outputs and annotations."""
    _show(run, [result])
    runner.write_outcome(result.outcome, run.setup.store)
    for line in runner.annotations(result.outcome):
        _say(run, line)


def _say(run: Run, text: str) -> None:
    """Print a line for the runner: to stdout in the text format, and otherwise to stderr.

    That keeps stdout free for a document, if one was asked for. The runner reads both streams.
    """
    stream = sys.stdout if run.inputs.options.format == "text" else sys.stderr
    print(text, file=stream, flush=True)


def _say_what_to_save(run: Run, before: Mapping[str, Mapping[Path, int]]) -> None:
    if not run.inputs.store:
        return
    now = runner.store_contents(run.inputs.store)
    is_new = {name: now[name] != before[name] for name in before}
    if run.has_held_back:  # a fork's workflow can restore the default branch's caches
        is_new[runner.NEW_REPLIES] = False
    runner.write_outputs({name: str(value).lower() for name, value in is_new.items()})
