"""The arguments of `init`."""

from argparse import ArgumentParser, Namespace

from judge_hook.cli import install


def add_arguments(parser: ArgumentParser) -> None:
    """Add an option for each question that `init` would ask."""
    parser.add_argument("--model", metavar="NAME", help="a preset such as local, PROVIDER/NAME, or none")
    install.add_arguments(parser)
    parser.add_argument("--workflow", action="store_true", help="also write the GitHub workflows")
    parser.add_argument(
        "--no-calibrate",
        action="store_true",
        help="skip testing the model on known cases, which costs requests",
    )
    parser.epilog = "It asks questions only on a terminal, and only if no model is named yet."


def run(arguments: Namespace) -> int:
    """Set the current repository up."""
    from judge_hook.git.repository import Repository
    from judge_hook.onboarding.choices import Choices
    from judge_hook.onboarding.initialise import initialise

    given = Choices(
        model=arguments.model or "",
        hooks=arguments.hook_type or [],
        workflow=arguments.workflow,
        calibrate=not arguments.no_calibrate,
    )
    initialise(Repository(), given)
    return 0
