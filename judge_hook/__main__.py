"""Where the `judge-hook` command and `python -m judge_hook` start."""

from judge_hook.core.import_path import leave_out_repository


def start() -> None:
    """Make the import path safe, and only then import and run the command line. It does not return."""
    leave_out_repository()
    from judge_hook.cli.main import main
    from judge_hook.cli.process import collect_garbage_seldom, exit_quickly, skip_unused_library_parts

    collect_garbage_seldom()
    skip_unused_library_parts()
    exit_quickly(main())


if __name__ == "__main__":
    start()
