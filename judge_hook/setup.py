"""All that the gate needs besides the case: policy, judges, log."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.audit.terms.naming import Terms
from judge_hook.config import CONFIG_FILE, Config, load_config
from judge_hook.config.run import RunConfig
from judge_hook.config.settings import Models
from judge_hook.config.tightening import only_tightening
from judge_hook.core.agent_shell import running_agent
from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher
from judge_hook.core.hashing import hash_of
from judge_hook.core.options import Options
from judge_hook.core.progress import Progress
from judge_hook.core.records import Provenance, new_run_id
from judge_hook.decisions import team_file
from judge_hook.git.policy import Folder, Policy, default_branch_policy, hook_policy, worktree_policy
from judge_hook.git.repository import GitTree, NotARepository, Repository
from judge_hook.judges.panel import Panel, named_fallbacks, named_models
from judge_hook.judges.prompt import Prompts
from judge_hook.judges.rubric import BUILT_IN, load_rubric
from judge_hook.providers import registry
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.pool import Connect, live_pool
from judge_hook.store.cache import Cache
from judge_hook.store.calibration import Calibrations
from judge_hook.store.log import Log

if TYPE_CHECKING:
    from judge_hook.evidence.environment import Installed


@dataclass
class Setup:
    """The settings, the judges and the stores of one command."""

    config: Config
    config_path: str
    policy: Policy
    panel: Panel
    store: Path
    cache: Cache | None  # of replies; None if they are not to be reused
    connect: Connect
    progress: Progress
    in_hook: bool = False
    worktree: str = ""
    ignores_settings: bool = False  # an uncommitted config asks for more leniency than it gets
    run_config: RunConfig | None = None  # the default branch's `[run]`; no other lets code run
    # Installs the sandbox and the dependencies before a change is run. Only the Action has to.
    prepare_runs: "Callable[[GitTree, RunConfig], Installed | None] | None" = None
    runs_cases: bool = False  # whether a measurement may run its cases too
    command_id: str = field(default_factory=new_run_id)

    @property
    def settings_id(self) -> str:
        """A hash of all that a verdict depends on, besides the change."""
        settings = [self.config.model_dump_json(), self.panel.rubric.id, self.panel.prompts.version]
        return hash_of(*settings, *filter(None, [self.team_decisions_id]))[:16]

    @cached_property
    def team_decisions(self) -> bytes | None:
        """The content of the team's decisions file, if the policy has one and does not exclude it."""
        data = self.policy.attributes.read(team_file.FILE)
        return data if data and not glob_matcher(self.config.exclude)(team_file.FILE) else None

    @property
    def team_decisions_id(self) -> str:
        """A hash of the team's decisions. It is empty if there are none."""
        return hash_of(self.team_decisions.hex()) if self.team_decisions else ""

    def provenance(self, change: Change) -> Provenance:
        """Describe a run on this change, for the log."""
        judged = {commit.id for commit in change.commits}
        bases = {parent for commit in change.commits for parent in commit.parents} - judged
        return Provenance(
            bases=sorted(bases if judged else filter(None, [change.head])),
            settings=self.settings_id,
            in_hook=self.in_hook,
            worktree=self.worktree,
            command=self.command_id,
        )

    @property
    def log(self) -> Log:
        """The local log of verdicts and decisions."""
        return Log(self.store)

    @cached_property
    def terms(self) -> Terms:
        """The terms by which the judges' words are grouped."""
        return Terms(self.config.terms, self.policy.files)

    @property
    def calibrations(self) -> Calibrations:
        """Each model's last calibration under this rubric."""
        return Calibrations(self.store, self.config.rubric, self.panel.prompts.version)

    @property
    def gate_files(self) -> frozenset[str]:
        """The files that set the gate up, which a change must not edit unseen."""
        rubric = None if self.config.rubric in BUILT_IN else self.config.rubric
        return frozenset(
            Path(path).as_posix()
            for path in (self.config_path, rubric, self.config.prompts, self.config.calibration.anchors)
            if path
        )


def find_repository() -> Repository | None:
    """The repository that holds the current folder, if any."""
    try:
        return Repository()
    except NotARepository:
        return None


def store_folder(repository: Repository | None) -> Path:
    """The folder of the log and the cache: the repository's, or else the user's."""
    if repository:
        return repository.store
    from platformdirs import user_state_path

    return user_state_path("judge-hook")


def load_setup(
    repository: Repository | None,
    *,
    config_path: str | Path | None = None,
    flags: Mapping[str, object] | None = None,
    default_branch: str | None = None,
    policy: Policy | None = None,
    store: Path | None = None,
    local: bool = False,
    cache: bool = True,
    in_hook: bool = False,
    pushed: Sequence[str] = (),
    progress: Progress | None = None,
    connect: Connect = registry.connect,
) -> Setup:
    """Read the settings, and make the judges that they name.

    The settings come from `policy`, else from `default_branch`, else from the work tree, and `flags`
    outrank them. `pushed` names the revisions that a hook is about to send.
    """
    root = repository.root if repository else Path.cwd()
    path = _from_root(config_path, root) if config_path else CONFIG_FILE
    policy = policy or _find_policy(repository, default_branch, path, in_hook, pushed)
    if config_path and policy.files.read(path) is None:
        raise JudgeError(f"there is no config file {config_path}")
    flags = _with_rubric_from_root(flags or {}, root)

    asked_for = _read_config(policy, path, flags, in_hook)
    allowed = (
        only_tightening(asked_for, load_config(b"", path, flags)) if policy.is_uncommitted else asked_for
    )
    config = allowed
    if in_hook and not policy.branch:  # nobody has reviewed this config, and a leak cannot be taken back
        config = config.model_copy(update={"rules": config.rules.at_default("secret")})
    if local:
        config = _with_local_model(config, is_named=bool(flags.get("model")))

    store = store or store_folder(repository)
    progress = progress or Progress()
    replies = Cache(store) if cache else None
    deadline = Deadline(config.timeouts.hook) if in_hook else Deadline()
    rubric_files = Folder(root) if os.path.isabs(str(flags.get("rubric"))) else policy.files
    panel = Panel(
        config,
        load_rubric(config.rubric.removeprefix("./"), rubric_files, config.thresholds),
        Prompts(config.prompts and config.prompts.removeprefix("./"), policy.files),
        named_models(config),
        live_pool(connect, deadline, progress).cached_in(replies),
        named_fallbacks(config),
    )
    return Setup(
        config=config,
        config_path=path,
        policy=policy,
        panel=panel,
        store=store,
        cache=replies,
        connect=connect,
        progress=progress,
        in_hook=in_hook,
        worktree=repository.worktree_name if repository else "",
        ignores_settings=allowed.model_dump() != asked_for.model_dump(),
        run_config=config.run if policy.branch else _landed_run_config(repository, config, path),
    )


def _find_policy(
    repository: Repository | None, default_branch: str | None, path: str, in_hook: bool, pushed: Sequence[str]
) -> Policy:
    if not repository:
        return worktree_policy(Path.cwd())
    if in_hook:
        return hook_policy(repository, default_branch, path, pushed)
    return default_branch_policy(repository, default_branch, path)


def _with_rubric_from_root(flags: Mapping[str, object], root: Path) -> Mapping[str, object]:
    """Return the flags with the rubric's path made relative to the repository's root.

    The command line names that file from the current folder, but a config names it from the root.
    """
    rubric = flags.get("rubric")
    if not rubric or rubric in BUILT_IN:
        return flags
    return {**flags, "rubric": _from_root(str(rubric), root)}


def _read_config(policy: Policy, path: str, flags: Mapping[str, object], in_hook: bool) -> Config:
    data = policy.files.read(path) or b""
    source = f"{policy.branch}:{path}" if policy.branch else path
    try:
        return load_config(data, source, flags)
    except JudgeError as error:
        if not in_hook or not policy.branch:
            raise
        load_config(b"", source, flags)  # raises if the fault lies in a flag or a variable
        remedy = "tell the user" if running_agent() else "push its fix with --no-verify"
        raise JudgeError(f"{error}. Hooks obey that branch, so {remedy}") from None


def _with_local_model(config: Config, is_named: bool) -> Config:
    """Make every judge the embedded model, or the one that the user has just named. No other stands in."""
    keeps_model = is_named or (config.model or "").startswith("local/")
    model = config.model if keeps_model else "local"
    fallback = config.fallback if (config.fallback or "").partition("/")[0] == "local" else None
    return config.model_copy(update={"model": model, "models": Models(), "fallback": fallback})


def _landed_run_config(repository: Repository | None, config: Config, path: str) -> RunConfig | None:
    """Read `[run]` from the default branch, for when the other settings come from the work tree."""
    if not repository or not config.run or os.path.isabs(path):
        return None
    from judge_hook.git.push import policy_branch

    landed = default_branch_policy(repository, policy_branch(repository), path)
    return _read_config(landed, path, {}, in_hook=False).run if landed.branch else None


def setup_from(
    options: Options,
    repository: Repository | None,
    progress: Progress | None = None,
    default_branch: str | None = None,
    in_hook: bool = False,
    pushed: Sequence[str] = (),
) -> Setup:
    """Load the set-up that the command line's options ask for."""
    return load_setup(
        repository,
        config_path=options.config,
        flags={"model": options.model, "rubric": options.rubric},
        default_branch=default_branch,
        local=options.local,
        cache=not options.no_cache,
        in_hook=in_hook,
        pushed=pushed,
        progress=progress,
    )


def _from_root(path: str | Path, root: Path) -> str:
    """A path as the repository names it; absolute if it lies outside."""
    full = Path(os.path.abspath(path))
    return (full.relative_to(root) if full.is_relative_to(root) else full).as_posix()
