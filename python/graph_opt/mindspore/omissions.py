"""Tells the user what of a file did not become typed ops and their marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from graph_opt._native import Module
from graph_opt.mindspore.model import Model
from graph_opt.mindspore.ops.collectives import COLLECTIVES
from graph_opt.mindspore.strategies import SHARDING_ATTRIBUTES

# What users set to place or schedule an op. None of them changes a result.
_UNHEEDED = (
    "forward_reduce_scatter",
    "manual_split",
    "ms_role",
    "offload",
    "primitive_target",
    "rank_id",
    "recompute_comm_op",
    "skip_redistribution",
    "slice_activation",
    "stage",
    "strategy_gen_mode",
)
_MAX_PLACES = 3
_STRING = r'"((?:[^"\\]|\\.)*)"'


def _describe(subject: str, places: Mapping[str, list[str]]) -> list[str]:
    lines = [f"{subject}:"]
    for name, found in sorted(places.items()):
        distinct = list(Counter(found))
        listed = ", ".join(map(repr, distinct[:_MAX_PLACES]))
        more = ", ..." if distinct[_MAX_PLACES:] else ""
        lines.append(f"  {name} ({len(found)}) at {listed}{more}")
    return ["\n".join(lines)] if places else []


def _unescaped(text: str) -> str:
    def byte(found: re.Match[bytes]) -> bytes:
        return bytes.fromhex(found[1].decode()) if found[1] else found[2]

    raw = re.sub(rb"\\(?:([0-9A-F]{2})|(.))", byte, text.encode())
    return raw.decode(errors="replace")


def list_opaque_ops(module: Module) -> list[str]:
    text, places = module.to_text(locations=True), defaultdict(list)
    aliases = dict(re.findall(rf"^(#\w+) = loc\({_STRING}", text, re.MULTILINE))
    # A long op takes several lines.
    prim = rf"^ *(?:%\S+ = )?graph\.prim {_STRING}(?s:.*?) loc\((?:(#\w+)|{_STRING})\)$"
    for name, alias, place in re.findall(prim, text, re.MULTILINE):
        places[_unescaped(name)].append(_unescaped(aliases.get(alias, place)))
    return _describe(
        "these ops stay opaque, so passes work around them, and they run only as "
        "Python primitives or through MindSpore",
        places,
    )


def _find(model: Model, names: Iterable[str]) -> dict[str, list[str]]:
    places = defaultdict(list)
    for node in (node for graph in model.graphs.values() for node in graph.nodes):
        for name in names:
            value = node.labels.get(name, node.attributes.get(name))
            if value is not None and value is not False:
                places[name].append(node.location)
    return places


def list_unheeded_attributes(model: Model) -> list[str]:
    found = _describe(
        "these attributes, which place ops and change no result, are not imported",
        _find(model, _UNHEEDED),
    )
    nodes = (node for graph in model.graphs.values() for node in graph.nodes)
    if any(node.primitive in COLLECTIVES for node in nodes):
        found += _describe(
            "a file with collectives is one rank's program, which is not partitioned "
            "again, so these attributes are not imported",
            _find(model, SHARDING_ATTRIBUTES),
        )
    return found
