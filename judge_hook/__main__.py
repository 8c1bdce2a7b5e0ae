"""Where the `judge-hook` command and `python -m judge_hook` start."""

import os

from judge_hook.core.import_path import leave_out_repository


def start() -> int:
    """Make the import path safe, and only then import and run the command line."""
    leave_out_repository()
    # The search for pydantic's plugins reads every installed package's metadata, and Judge needs none.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from judge_hook.cli.main import main

    return main()


if __name__ == "__main__":
    raise SystemExit(start())
