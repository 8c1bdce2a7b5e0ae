"""The arguments of `kg`."""

import sys
from argparse import ArgumentParser, Namespace

from judge_hook.cli.options import count
from judge_hook.core.text import decode


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    find = actions.add_parser("find", help="show the terms in a text")
    find.add_argument("text", nargs="+", metavar="TEXT", help="or - for standard input")
    thesaurus = actions.add_parser("thesaurus", help="list the terms")
    thesaurus.add_argument("--limit", type=count, metavar="N", help="only the first N")
    for action in (find, thesaurus):
        action.add_argument("--config", metavar="PATH", help="instead of .judge.toml")
        action.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: Namespace) -> int:
    """Print the terms in a text, or all terms."""
    from judge_hook.audit.terms.listing import describe_matches, describe_thesaurus
    from judge_hook.setup import find_repository, load_setup

    terms = load_setup(find_repository(), config_path=arguments.config).terms
    as_json = arguments.format == "json"
    if arguments.action == "find":
        text = decode(sys.stdin.buffer.read()) if arguments.text == ["-"] else " ".join(arguments.text)
        print(describe_matches(terms, text, as_json))
    else:
        print(describe_thesaurus(terms, arguments.limit, as_json))
    return 0
