"""Installing and removing the hooks. `installer` is the way in."""

GIT_HOOKS = ("pre-push", "pre-commit")
HOOK_TYPES = (*GIT_HOOKS, "claude", "codex", "gemini", "cursor")
