"""Hold JSON, TOML and YAML to a JSON Schema."""

import json
import re
from typing import Any

from judge_hook.core.errors import JudgeError
from judge_hook.rules.common.limits import PastLimit, has_more_tokens, parsable, parsable_json
from judge_hook.rules.common.subject import quoted

_MAX_TEXT = 8 * 2**20
_MAX_YAML_TOKENS = 300_000
_MAX_ALIASES = 30  # each can double the data


def checked_validator(schema: Any) -> Any:
    """Return a validator for the schema, or raise JudgeError if it is not a valid one."""
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry

    validator = validator_for(schema, Draft202012Validator)
    try:
        validator.check_schema(schema)
    except SchemaError as error:
        raise JudgeError(f"the JSON Schema is not valid: {quoted(error.message)}") from None
    # With an empty registry, a `$ref` to another address is an error instead of a download.
    return validator(schema, registry=Registry())


def schema_problems(text: str, language: str, schema: Any) -> list[str]:
    """List the ways in which the text breaks the schema. Text in another language is read as JSON."""
    validator = checked_validator(schema)
    try:
        documents = _documents(parsable(text, _MAX_TEXT).removeprefix("\ufeff"), language)
    except ValueError as error:
        return [f"it cannot be read as data: {quoted(str(error))}"]
    errors = (error for document in documents for error in validator.iter_errors(document))
    return [f"{error.json_path} breaks the schema: {quoted(error.message)}" for error in errors]


def _documents(text: str, language: str) -> list[Any]:
    if language == "toml":
        import tomli

        return [_as_json(tomli.loads(parsable(text)))]
    if language == "yaml":
        return _yaml_documents(text)
    blocks = re.split(r"(?m)^```.*$", text)
    is_one_code_block = len(blocks) == 3
    return [json.loads(parsable_json(blocks[1] if is_one_code_block else text))]


def _yaml_documents(text: str) -> list[Any]:
    import yaml

    class Loader(yaml.SafeLoader):
        """Reads `on` and `no` as text, as YAML 1.2 does, and passes over tags such as `!Ref`."""

    def construct_bool(loader: Loader, node: Any) -> bool | str:
        word = str(loader.construct_scalar(node))
        return {"true": True, "false": False}.get(word.lower(), word)

    def construct_tagged(loader: Loader, _tag: str, node: Any) -> Any:
        if isinstance(node, yaml.MappingNode):
            return loader.construct_mapping(node, deep=True)
        if isinstance(node, yaml.SequenceNode):
            return loader.construct_sequence(node, deep=True)
        return loader.construct_scalar(node)

    Loader.add_constructor("tag:yaml.org,2002:bool", construct_bool)
    yaml.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_scalar, Loader)
    yaml.add_multi_constructor("!", construct_tagged, Loader)
    if has_more_tokens(text, _MAX_YAML_TOKENS):
        raise PastLimit(f"it holds over {_MAX_YAML_TOKENS:,} tokens")
    try:
        if sum(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)) > _MAX_ALIASES:
            raise PastLimit(f"it has more than {_MAX_ALIASES} YAML aliases")
        documents = [_as_json(document) for document in yaml.load_all(text, Loader) if document is not None]
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    return documents or [None]


def _as_json(value: Any) -> Any:
    """Turn dates, and keys that are not strings, into strings."""
    return json.loads(json.dumps(value, default=str))
