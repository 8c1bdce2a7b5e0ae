from argparse import ArgumentParser, Namespace

from judge_hook.cli.options import add_judge_options
from judge_hook.core.text import plural


def add_arguments(parser: ArgumentParser) -> None:
    add_judge_options(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.epilog = "Each model gets one small request, with none of your code. Exits 1 if there is a fault."


def run(arguments: Namespace) -> int:
    import json
    import sys

    from judge_hook.onboarding.examine import examine
    from judge_hook.render.console import LiveProgress, wants_color
    from judge_hook.render.terminal import Terminal

    with LiveProgress() as progress:
        checks = [check.masked() for check in examine(arguments, progress)]
    faults, warnings = (sum(check.state == state for check in checks) for state in ("fault", "warning"))
    if arguments.format == "json":
        print(json.dumps({"ok": not faults, "checks": [check._asdict() for check in checks]}, indent=2))
    else:
        terminal = Terminal(wants_color(sys.stdout))
        print(*(check.render(terminal) for check in checks), sep="\n")
        print(f"\njudge: {plural(faults, 'fault')}, {plural(warnings, 'warning')}")
    return int(faults > 0)
