"""Reading YAML as bot authors mean it."""

import re
from pathlib import Path
from typing import Any

import yaml

from botsim_core.api import limits
from botsim_core.api.errors import BotsimError
from botsim_core.io.files import read_text, too_deep, within_nesting

_TAG = "tag:yaml.org,2002:"
# Towards the limit on aliases, a text counts once more for each so many of its characters.
_CHARACTERS = 100


class YamlMap(dict[Any, Any]):
    """A mapping that knows the `line` on which it starts, and the `lines` of its keys."""

    line: int
    lines: dict[Any, int]


class _Loader(yaml.SafeLoader):
    """Only `true`, `false`, `null` and plain decimals are typed: `no`, `007` and dates are text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012
    # Any other tag, such as `!!set`, is refused.
    yaml_constructors = {  # noqa: RUF012
        tag: build
        for tag, build in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.removeprefix(_TAG) in ("null", "bool", "int", "float", "str", "seq")
    }


for _kind, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|Null|NULL|",
    "int": "-?(0|[1-9][0-9]{0,17})",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"^(?:{_pattern})$"), None)


def _construct_map(loader: _Loader, node: yaml.MappingNode) -> YamlMap:
    seen = set()
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if isinstance(key, yaml.ScalarNode) and key.tag != _TAG + "merge":
            if key.value in seen:
                problem = f"the key '{key.value}' stands twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
    result = YamlMap(loader.construct_mapping(node, deep=True))
    result.line = node.start_mark.line + 1
    result.lines = {loader.construct_object(k): k.start_mark.line + 1 for k, _ in node.value}
    return result


_Loader.add_constructor(_TAG + "map", _construct_map)


def read_yaml(path: Path) -> Any:
    """Return the content of a YAML file. Its mappings are `YamlMap`s.

    `no`, `007` and dates stay text.
    """
    if len(text := read_text(path)) > limits.YAML_BYTES:
        raise BotsimError(f"{path} is over the limit of {limits.YAML_BYTES >> 20} MB a YAML file.")
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None:
            return None
        sizes: dict[yaml.Node, int] = {}
        if _expanded_size(root, sizes, 0, path) - sum(map(_own_size, sizes)) > limits.YAML_ALIASED:
            raise BotsimError(
                f"{path}: its aliases expand past the limit of {limits.YAML_ALIASED:,} values."
            )
        return within_nesting(loader.construct_document(root), path)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BotsimError(f"{path}{line}: broken YAML: {error.problem}.") from None
    except yaml.reader.ReaderError as error:
        line = f", line {text.count(chr(10), 0, error.position) + 1}"
        raise BotsimError(f"{path}{line}: broken YAML: {error.reason}.") from None
    except (ValueError, LookupError, OverflowError) as error:
        raise BotsimError(f"{path}: broken YAML: {str(error).splitlines()[0]}.") from None
    except RecursionError:
        raise too_deep(path) from None


def _own_size(node: yaml.Node) -> int:
    return 1 + (len(node.value) // _CHARACTERS if isinstance(node, yaml.ScalarNode) else 0)


def _expanded_size(node: yaml.Node, sizes: dict[yaml.Node, int], depth: int, path: Path) -> int:
    if depth > limits.NESTING:
        raise too_deep(path)
    if node not in sizes:
        children = () if isinstance(node, yaml.ScalarNode) else node.value
        if isinstance(node, yaml.MappingNode):
            children = [part for pair in children for part in pair]
        inner = sum(_expanded_size(child, sizes, depth + 1, path) for child in children)
        sizes[node] = _own_size(node) + inner
    return sizes[node]
