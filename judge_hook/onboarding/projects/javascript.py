"""JavaScript and TypeScript projects, under npm, pnpm, Yarn or Bun."""

from judge_hook.onboarding.projects.project import Commands, Project

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_IN_EACH_PACKAGE = {
    "npm": "npm test --workspaces --if-present",
    "pnpm": "pnpm --recursive --no-bail test",
    "yarn": "yarn workspaces run test",
    "bun": "bun run --filter '*' test",
}
_RUNNERS = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha"}


def find_commands(project: Project) -> Commands | None:
    """Return the test and setup commands of a project with a `package.json`, or None if it has no tests."""
    if not project.has("package.json"):
        return None
    manager = _package_manager(project)
    test = _test_command(project, manager)
    return Commands(test, _setup(project, manager)) if test else None


def _package_manager(project: Project) -> str:
    declared = str(project.json("package.json").get("packageManager")).partition("@")[0]
    if declared in _LOCK_FILES:
        return declared
    return next((name for name, files in _LOCK_FILES.items() if project.has(*files)), "npm")


def _test_command(project: Project, manager: str) -> str:
    if _has_test_script(project, "package.json"):
        return "bun run test" if manager == "bun" else f"{manager} test"  # `bun test` ignores the script

    is_workspace = project.has("pnpm-workspace.yaml") or "workspaces" in project.json("package.json")
    if is_workspace and any(_has_test_script(project, path) for path in project.ending_in("/package.json")):
        if manager == "yarn" and _is_modern_yarn(project):
            return "yarn workspaces foreach --all run test"
        return _IN_EACH_PACKAGE[manager]

    for package, command in _RUNNERS.items():
        if package in project.json("package.json", "devDependencies"):
            return f"yarn {command}" if manager == "yarn" else f"npx {command}"
    if manager == "bun" and any(".test." in path for path in project.paths):
        return "bun test"
    return ""


def _has_test_script(project: Project, manifest: str) -> bool:
    script = project.json(manifest, "scripts").get("test")
    return bool(script) and "no test specified" not in str(script)  # what `npm init` writes


def _is_modern_yarn(project: Project) -> bool:
    return project.has(".yarnrc.yml")


def _setup(project: Project, manager: str) -> str:
    if not project.has(*_LOCK_FILES[manager]):
        return f"{manager} install"
    if manager == "npm":
        return "npm ci"
    if manager == "yarn" and _is_modern_yarn(project):
        return "yarn install --immutable"
    return f"{manager} install --frozen-lockfile"
