"""The relay: a small script that gives Judge all of a push where pre-commit runs the hook.

pre-commit passes on only one ref, and runs no hook at all for new refs at commits that it believes
to be pushed, such as a tag, or anything after a change of URL. But it first runs `pre-push.legacy`
with git's whole input. The relay stands there. It saves that input, and has pre-commit run Judge
when pre-commit would not. It names no copy of Judge and no option, so it cannot go out of date.
"""

import os
from contextlib import suppress
from pathlib import Path

from judge_hook.git.push_input import PushedRef, parse_push_input
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.folders import RELAY_MARK, is_pre_commits, is_relay
from judge_hook.store.files import write_atomically

_INPUT_FILE = "judge-push-input"
_SCRIPT = b"""\
#!/usr/bin/env sh
%s, which would show Judge only a part of a push.
# It does nothing unless .pre-commit-config.yaml lists Judge, and it is safe to delete.
[ -n "$PRE_COMMIT_RUNNING_LEGACY" ] || { rm -f "$0"; exit 0; }  # after `pre-commit uninstall`
saved="$(git rev-parse --git-dir)/%s"
rm -f "$saved"
hook=$(sed -n -E 's/^([^#]*[^#a-z_])?id: *[^a-zA-Z0-9]?(judge(-local)?)([^a-z_0-9-].*)?$/\\2/p' \\
    .pre-commit-config.yaml 2>/dev/null | sed q)
[ -n "$hook" ] || exit 0
cat > "$saved" || exit

unseen=
while read -r line; do
    old=${line##* }; line=${line%% *}; line=${line%% *}; new=${line##* }
    case $new in *[!0]*) unseen=$new ;; *) continue ;; esac
    # In these two cases pre-commit runs its hooks.
    case $old in *[!0]*) git cat-file -e "$old^{commit}" 2>/dev/null && exit 0 ;; esac
    [ -z "$(git rev-list --max-count=1 "$new" --not --remotes="$1")" ] || exit 0
done < "$saved"
[ -n "$unseen" ] || { rm -f "$saved"; exit 0; }

unset PRE_COMMIT_RUNNING_LEGACY
set -- run "$hook" --hook-stage pre-push --remote-name "$1" --remote-url "$2" \\
    --local-branch "$unseen" --remote-branch "$unseen"
eval "$(grep '^INSTALL_PYTHON=' "$(dirname "$0")/pre-push")"
if [ -x "$INSTALL_PYTHON" ]; then exec "$INSTALL_PYTHON" -m pre_commit "$@"; fi
exec pre-commit "$@"
""" % (RELAY_MARK.encode(), _INPUT_FILE.encode())


def add_relay(repository: Repository) -> Path | None:
    """Put the relay beside pre-commit's hook, unless another script is there. Returns it if it is new."""
    path = _relay_path(repository)
    is_new = not os.path.lexists(path)
    if not is_pre_commits(path.with_name("pre-push")):
        return None
    with suppress(OSError):
        if is_new or (is_relay(path) and path.read_bytes() != _SCRIPT):
            write_atomically(path, _SCRIPT, mode=0o777)
            return path if is_new else None
    return None


def take_relayed_refs(repository: Repository, passed_on: PushedRef) -> list[PushedRef] | None:
    """Return the refs that the relay saved for this push, of which pre-commit has `passed_on` one."""
    saved = repository.git_dir / _INPUT_FILE
    try:
        refs = parse_push_input(os.fsdecode(saved.read_bytes()))
        saved.unlink()
    except OSError:
        return None
    if not is_relay(_relay_path(repository)):  # then the file is from an earlier push
        return None
    found = repository.object(passed_on.local)
    return refs if found and found.id in {ref.local for ref in refs} else None


def _relay_path(repository: Repository) -> Path:
    return repository.common_dir / "hooks/pre-push.legacy"
