"""All that the gate needs besides the case: policy, judges, log."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from judge_hook.audit.terms.naming import Terms
from judge_hook.config import CONFIG_FILE, Config, load_config
from judge_hook.config.settings import Models
from judge_hook.config.tightening import only_tightening
from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.options import Options
from judge_hook.core.progress import Progress
from judge_hook.core.records import Provenance, new_run_id
from judge_hook.git.policy import Folder, Policy, default_branch_policy, hook_policy, worktree_policy
from judge_hook.git.repository import NotARepository, Repository
from judge_hook.judges.panel import Panel, named_models
from judge_hook.judges.prompt import Prompts
from judge_hook.judges.rubric import BUILT_IN, load_rubric
from judge_hook.providers import registry
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.pool import Connect, live_pool
from judge_hook.store.cache import Cache
from judge_hook.store.calibration import Calibrations
from judge_hook.store.log import Log


@dataclass
class Setup:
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
    command_id: str = field(default_factory=new_run_id)

    @property
    def settings_id(self) -> str:
        """A hash of all that a verdict depends on, besides the change."""
        return hash_of(self.config.model_dump_json(), self.panel.rubric.id, self.panel.prompts.version)[:16]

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
        return Terms(self.config.terms, self.policy.files)

    @property
    def calibrations(self) -> Calibrations:
        """Each model's last calibration under this rubric."""
        return Calibrations(self.store, self.config.rubric, self.panel.prompts.version)

    @property
    def gate_files(self) -> frozenset[str]:
        rubric = None if self.config.rubric in BUILT_IN else self.config.rubric
        return frozenset(
            Path(path).as_posix()
            for path in (self.config_path, rubric, self.config.prompts, self.config.calibration.anchors)
            if path
        )


def find_repository() -> Repository | None:
    try:
        return Repository()
    except NotARepository:
        return None


def store_folder(repository: Repository | None) -> Path:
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
    """Without a `policy`, that of `default_branch`, else the work tree's. `flags` outrank the config."""
    root = repository.root if repository else Path.cwd()
    path = _from_root(config_path, root) if config_path else CONFIG_FILE
    if in_hook and repository and not policy:
        policy = hook_policy(repository, default_branch, path, pushed)
    policy = policy or (
        default_branch_policy(repository, default_branch, path) if repository else worktree_policy(root)
    )
    data = policy.files.read(path)
    if data is None and config_path:
        raise JudgeError(f"there is no config file {config_path}")
    flags = dict(flags or {})
    rubric_files = policy.files
    if (rubric := flags.get("rubric")) and rubric not in BUILT_IN:
        flags["rubric"] = rubric = _from_root(str(rubric), root)
        if os.path.isabs(rubric):
            rubric_files = Folder(root)
    try:
        config = load_config(data or b"", f"{policy.branch}:{path}" if policy.branch else path, flags)
    except JudgeError as error:
        if in_hook and policy.branch and str(error).startswith(policy.branch):
            raise JudgeError(f"{error}. Hooks obey that branch, so push its fix with --no-verify") from None
        raise
    asked_for = config
    if policy.is_uncommitted:
        config = only_tightening(config, load_config(b"", path, flags))
    ignores_settings = config.model_dump() != asked_for.model_dump()
    if in_hook and not policy.branch:  # nobody has reviewed this config, and a leak cannot be taken back
        config = config.model_copy(update={"rules": config.rules.at_default("secret")})
    if local and not flags.get("model") and not (config.model or "").startswith("local/"):
        config = config.model_copy(update={"model": "local"})
    if local:
        config = config.model_copy(update={"models": Models()})

    store = store or store_folder(repository)
    progress = progress or Progress()
    replies = Cache(store) if cache else None
    deadline = Deadline(config.timeouts.hook) if in_hook else Deadline()
    panel = Panel(
        config,
        load_rubric(config.rubric.removeprefix("./"), rubric_files, config.thresholds),
        Prompts(config.prompts and config.prompts.removeprefix("./"), policy.files),
        named_models(config),
        live_pool(connect, deadline, progress).cached_in(replies),
    )
    worktree = repository.worktree_name if repository else ""
    return Setup(
        config, path, policy, panel, store, replies, connect, progress, in_hook, worktree, ignores_settings
    )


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
