"""Adds a nested key to a YAML file, or removes one. The text is edited, so that comments stay.

Each edit is read back, and is refused (as None) if anything else would differ.
"""

from collections.abc import Sequence
from textwrap import indent
from typing import Any

import yaml

_Entry = tuple[yaml.Node, yaml.Node]  # a mapping's key and its value


def read_mapping(text: str) -> dict[str, Any] | None:
    """The file's top-level mapping, or None if it is not valid YAML or holds something else."""
    try:
        data = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None


def with_key(text: str, path: Sequence[str], value: object) -> str | None:
    """The text with `value` under the nested keys of `path`."""
    before = read_mapping(text)
    if before is None:
        return None
    lines = _lines(text)
    parents = _entries_along(text, path[:-1])
    for key in reversed(path[len(parents) :]):
        value = {key: value}
    if parents:
        key_node, value_node = parents[-1]
        line = key_node.start_mark.line + 1
        margin = key_node.start_mark.column + 2
        if isinstance(value_node, yaml.MappingNode) and value_node.value:
            margin = value_node.value[0][0].start_mark.column
    else:
        line, margin = len(lines), 0
    lines.insert(line, indent(yaml.safe_dump(value, sort_keys=False), " " * margin))
    edited = "".join(lines)
    return edited if _differs_only_at(path, read_mapping(edited), before) else None


def without_key(text: str, path: Sequence[str]) -> str | None:
    """The text without the key at `path`, and without the parents that held nothing else."""
    before = read_mapping(text)
    entries = _entries_along(text, path) if before else []
    if len(entries) < len(path):
        return None
    while len(entries) > 1 and len(entries[-2][1].value) == 1:
        entries.pop()
    key_node, last = entries[-1]
    while isinstance(last, yaml.MappingNode) and last.value:
        last = last.value[-1][1]
    lines = _lines(text)
    del lines[key_node.start_mark.line : last.end_mark.line + 1]
    edited = "".join(lines)
    return edited if _differs_only_at(path, before, read_mapping(edited)) else None


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _entries_along(text: str, path: Sequence[str]) -> list[_Entry]:
    """The entries for as many of the path's keys as the file has."""
    entries: list[_Entry] = []
    node = yaml.compose(text, yaml.SafeLoader)
    for key in path:
        children = node.value if isinstance(node, yaml.MappingNode) else []
        entry = next((child for child in children if child[0].value == key), None)
        if not entry:
            break
        entries.append(entry)
        node = entry[1]
    return entries


def _differs_only_at(path: Sequence[str], holding: object, lacking: object) -> bool:
    """Whether `holding` has the key at `path`, and is otherwise the same as `lacking`."""
    if not isinstance(holding, dict) or not isinstance(lacking, dict):
        return False
    key = path[0]
    if key not in holding or _other_keys(holding, key) != _other_keys(lacking, key):
        return False
    if len(path) == 1:
        return key not in lacking
    return _differs_only_at(path[1:], holding[key], lacking.get(key) or {})


def _other_keys(mapping: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name != key}
