"""The arguments and exit code of `doctor`."""

from argparse import ArgumentParser, Namespace

from judge_hook.cli.options import add_judge_options, options_from


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options that choose the judges to try, and the format."""
    add_judge_options(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.epilog = (
        "Each model gets one small request, with none of your code. "
        "If the config has [run], the tests are run in the sandbox. Exits 1 if there is a fault."
    )


def run(arguments: Namespace) -> int:
    """Print every check, and return 1 if one is a fault."""
    from judge_hook.onboarding.checks import count, show_checks
    from judge_hook.onboarding.examine import examine
    from judge_hook.render.console import LiveProgress

    with LiveProgress() as progress:
        checks = list(examine(options_from(arguments), progress))
    show_checks(checks, arguments.format)
    return 1 if count(checks, "fault") else 0
