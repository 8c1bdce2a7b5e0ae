from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from judge_hook.core.errors import JudgeError

if TYPE_CHECKING:
    from judge_hook.git.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("verdict", choices=("accept", "reject"))
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why; it goes into the log")
    parser.add_argument("--run-id", metavar="ID", help="default: the last judged change")


def run(arguments: Namespace) -> int:
    from judge_hook.core.records import Override
    from judge_hook.core.text import printable
    from judge_hook.setup import find_repository, store_folder
    from judge_hook.store.log import Log

    if not arguments.reason.strip():
        raise JudgeError("--reason is empty; say why")
    repository = find_repository()
    log = Log(store_folder(repository))
    if not (outcome := log.outcome(arguments.run_id)):
        raise JudgeError(
            f"{log.path} has no run {arguments.run_id}" if arguments.run_id else "nothing was judged yet"
        )
    decision = Override(
        run_id=outcome.run_id,
        task_id=outcome.task_id,
        who=person(repository),
        verdict=arguments.verdict,
        reason=arguments.reason.strip(),
        digest=outcome.digest,
        secrets=[finding.fingerprint for finding in outcome.secret_blocks()],
    )
    log.append([decision])
    print(
        printable(
            f"judge: {outcome.task_id} (run {outcome.run_id}) is {decision.verdict}ed until its diff changes"
        )
    )
    return 0


def person(repository: "Repository | None") -> str:
    import getpass

    named = repository and (repository.setting("user.email") or repository.setting("user.name"))
    return named or getpass.getuser()
