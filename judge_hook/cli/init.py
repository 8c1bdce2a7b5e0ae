"""The arguments of `init`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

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
    running = parser.add_mutually_exclusive_group()
    running.add_argument(
        "--run",
        action="store_const",
        const="yes",
        default="unsaid",
        dest="run_tests",
        help="find the test command, try it in the sandbox, and run it for each change",
    )
    running.add_argument("--test", metavar="COMMAND", type=_command, help="the same, with this test command")
    running.add_argument(
        "--no-run", action="store_const", const="no", dest="run_tests", help="do not offer to run the tests"
    )
    parser.epilog = "It asks questions only on a terminal, and only if no model is named yet."


def _command(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("the command is empty")
    return text.strip()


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
        run="yes" if arguments.test else arguments.run_tests,
        test=arguments.test or "",
    )
    initialise(Repository(), given)
    return 0
