from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Each line of verdicts.jsonl fits it, and so does the output of `check --format json`."


def run(arguments: Namespace) -> int:
    import json
    from typing import Annotated

    from pydantic import Field, TypeAdapter

    from judge_hook.core.records import Mark, Outcome, Override, Round

    entry: TypeAdapter[object] = TypeAdapter(
        Annotated[Round | Outcome | Override | Mark, Field(discriminator="kind")]
    )
    schema = entry.json_schema(mode="serialization")
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A line of Judge's log"}
    print(json.dumps(header | schema, indent=2))
    return 0
