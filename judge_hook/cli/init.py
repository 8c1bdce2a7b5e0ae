from argparse import ArgumentParser, Namespace

from judge_hook.cli.install import add_hook_type


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME", help="a preset such as local, PROVIDER/NAME, or none")
    add_hook_type(parser)
    parser.add_argument("--workflow", action="store_true", help="also write the GitHub workflow")
    parser.add_argument(
        "--no-calibrate",
        action="store_true",
        help="skip testing the model on known cases, which costs requests",
    )
    parser.epilog = "It asks questions only on a terminal, and only if no model is named yet."


def run(arguments: Namespace) -> int:
    from judge_hook.git.repository import Repository
    from judge_hook.onboarding.initialise import initialise

    initialise(Repository(), arguments)
    return 0
