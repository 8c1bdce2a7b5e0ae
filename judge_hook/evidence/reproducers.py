"""Run the judges' scripts on both sides of a change. Code, not a model, says what a reproducer shows."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from judge_hook.core.change import SUBMODULE_MODE, SYMLINK_MODE, Change
from judge_hook.core.records import Proof, ScriptResult
from judge_hook.core.threads import run_all
from judge_hook.evidence.dependencies import visible_parts
from judge_hook.evidence.files import File
from judge_hook.evidence.known_secrets import KnownSecrets
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.scripts import Comparison
from judge_hook.evidence.workspace import Layout, RunResult, Workspace
from judge_hook.git.repository import GitTree
from judge_hook.secrets.masking import has_label

_SHOWN_START_CHARS = 2000
_SHOWN_END_CHARS = 1500
_NOT_STARTED_CODES = (126, 127)  # the shell's, for a program that cannot be run or found
_UNPARSABLE = b"\n)]}) \"'`\n"  # no language or data format takes this


class Sides(NamedTuple):
    """The trees before and after a change."""

    base: GitTree
    head: GitTree


class SandboxedScripts:
    """Runs a model's scripts. Their output goes to that model, so they never see an excluded path."""

    def __init__(
        self, workspace: Workspace, change: Change, sides: Sides, is_excluded: Callable[[str], bool] | None
    ) -> None:
        self._workspace = workspace
        self._change = change
        self._sides = sides
        self._is_excluded = is_excluded
        test = workspace.config.test
        self.hint = f"The project runs its tests with: {test}" if test else ""

    def compare(self, script: str, seconds: float) -> Comparison:
        """Run a script once on the base and once on the head."""
        base, head = self._run_all(script, seconds, [(self._base, 1), (self._head, 1)])
        return Comparison(self._shown(base, self._sides.base), self._shown(head, self._sides.head))

    def reproduce(self, script: str, seconds: float) -> Proof:
        """Run a reproducer on the base and twice on the head, and say what that shows."""
        base, head = self._run_all(script, seconds, [(self._base, 1), (self._head, 1)])
        proof = Proof(
            status="unproven",
            base=self._shown(base, self._sides.base),
            head=self._shown(head, self._sides.head),
        )
        # With a label in place of a token, a script may pass or fail for that reason alone.
        is_spoilt = has_label(script) and (base.code == 0) == (head.code == 0)
        if head.code is None or head.code in _NOT_STARTED_CODES or is_spoilt:
            return proof.model_copy(update={"why": "cannot_run"})
        broken = self._broken(self._head, self._sides.head)
        again, on_broken_head = self._run_all(script, seconds, [(self._head, 2), (broken, 1)])
        if again.code != head.code:
            return proof.model_copy(update={"why": "varies"})
        if head.code == 0:
            return proof.model_copy(update={"status": "not_shown"})
        if base.code is None:
            return proof.model_copy(update={"why": "cannot_run"})
        if _ends_alike(on_broken_head, head) and not (
            base.code == 0 and self._fails_on_broken_base(script, seconds)
        ):
            return proof.model_copy(update={"why": "only_reads"})
        if base.code != 0:
            return proof.model_copy(update={"why": "fails_on_both"})
        return proof.model_copy(update={"status": "reproduced"})

    def on_head(self, script: str, seconds: float) -> ScriptResult:
        """Run a script on the head alone."""
        return self._shown(self._workspace.run(self._head, script, Limits(seconds)), self._sides.head)

    def _shown(self, result: RunResult, tree: GitTree) -> ScriptResult:
        return shown(result._replace(output=KnownSecrets([tree]).mask(result.output)))

    @cached_property
    def _base(self) -> Layout:
        return without_excluded(self._workspace, self._sides.base, self._is_excluded)

    @cached_property
    def _head(self) -> Layout:
        return without_excluded(self._workspace, self._sides.head, self._is_excluded)

    def _run_all(self, script: str, seconds: float, runs: Sequence[tuple[Layout, int]]) -> list[RunResult]:
        return run_all(
            lambda run: self._workspace.run(run[0], script, Limits(seconds), attempt=str(run[1])), runs
        )

    def _fails_on_broken_base(self, script: str, seconds: float) -> bool:
        broken = self._broken(self._base, self._sides.base)
        return self._workspace.run(broken, script, Limits(seconds)).code != 0

    def _broken(self, layout: Layout, tree: GitTree) -> Layout:
        """A side in which no changed file can be parsed.

        A script that ends just as it did before never loaded one: it only searched their text,
        or it ran an installed copy in their place.
        """
        edits = dict(layout.edits)
        for file in self._change.judged:
            is_head = tree is self._sides.head
            path, mode = (file.path, file.new_mode) if is_head else (file.old_path, file.old_mode)
            content = tree.read(path)
            if content is not None and path not in edits and mode not in (SUBMODULE_MODE, SYMLINK_MODE):
                edits[path] = File(mode, _unparsable(content))
        return layout._replace(edits=edits)


def without_excluded(
    workspace: Workspace, tree: GitTree, is_excluded: Callable[[str], bool] | None
) -> Layout:
    """Lay out one side with nothing that is excluded. Where nothing is, the layout has only its tree."""
    layout = Layout(tree_id(tree))
    if not is_excluded:
        return layout
    in_submodules = [path for submodule in workspace.submodules(layout.tree) for path in submodule.files]
    removed = dict.fromkeys(filter(is_excluded, [*tree.paths(), *in_submodules]))
    root, dependencies = workspace.root, workspace.environment.dependencies
    visible = [part for path in dependencies for part in visible_parts(root, path, is_excluded)]
    return Layout(layout.tree, removed, None if visible == dependencies else visible)


def tree_id(tree: GitTree) -> str:
    """The id of a side's tree. Results are stored by it, so they survive a reworded commit."""
    found = tree.repository.object(f"{tree.revision}^{{tree}}")
    return found.id if found else tree.revision


def shown(result: RunResult) -> ScriptResult:
    """A result as judges and people see it: the start and the end of its output."""
    output = abridged(result.output)
    if result.exceeded:
        output = f"{output.rstrip()}\n[stopped at the limit on {result.exceeded}]".lstrip()
    return ScriptResult(exit_code=result.code, output=output)


def abridged(output: str) -> str:
    """Keep the start and the end of a long output."""
    if len(output) <= _SHOWN_START_CHARS + _SHOWN_END_CHARS:
        return output
    return f"{output[:_SHOWN_START_CHARS]}\n[...]\n{output[-_SHOWN_END_CHARS:]}"


def _ends_alike(one: RunResult, other: RunResult) -> bool:
    return (one.code, one.output) == (other.code, other.output)


def _unparsable(content: bytes) -> bytes:
    first_line, _, rest = content.partition(b"\n")
    if first_line.startswith(b"#!") and first_line.rstrip().endswith(b"sh"):  # a shell runs as it parses
        return first_line + _UNPARSABLE + rest
    return content + _UNPARSABLE
