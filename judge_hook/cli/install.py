import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

HOOK_TYPES = ("pre-push", "pre-commit")


def add_hook_type(parser: ArgumentParser) -> None:
    parser.add_argument("-t", "--hook-type", choices=HOOK_TYPES, default="pre-push", help="default: pre-push")


def add_arguments(parser: ArgumentParser) -> None:
    add_hook_type(parser)


def run(arguments: Namespace) -> int:
    from judge_hook.change.repository import Repository
    from judge_hook.cli.hook_scripts import install_script

    repository = Repository()
    options = ["--local"] if _uses_local_hook(repository.root) else []
    print(f"judge: {install_script(repository, arguments.hook_type, options)}")
    return 0


def _uses_local_hook(root: Path) -> bool:
    """Beside `judge-local`, the plain hook must not send code to another model."""
    config = root / ".pre-commit-config.yaml"
    return config.is_file() and bool(
        re.search(rb"""^[^#\n]*\bid: *["']?judge-local\b""", config.read_bytes(), re.M)
    )
