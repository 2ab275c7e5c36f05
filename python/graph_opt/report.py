"""What torch.compile has compiled: the ops that fell back, and each pass's work."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graph_opt.primitives.registry import on_clear_caches


@dataclass(frozen=True)
class Fallback:
    """An op that PyTorch runs. `location` is the path of its module."""

    op: str
    location: str
    reason: str


def describe_fallbacks(fallbacks: Sequence[Fallback]) -> Iterator[str]:
    places = defaultdict(list)
    for fallback in fallbacks:
        places[fallback.op, fallback.reason].append(fallback.location)
    for (op, reason), locations in places.items():
        times = f" x{len(locations)}" if len(locations) > 1 else ""
        where = f" in {locations[0]}" if locations[0] else ""
        yield f"fell back: {op}{times}{where}: {reason}"


@dataclass(frozen=True)
class Remark:
    """A rewrite that a pass made or declined, and the bytes that it saves or moves."""

    pass_name: str
    applied: bool
    location: str
    reason: str
    bytes: int

    @classmethod
    def from_fields(cls, fields: dict[str, str]) -> "Remark":
        sizes = (value for key, value in fields.items() if "bytes" in key.lower())
        return cls(
            fields["pass"],
            fields["kind"] == "Passed",
            fields["location"],
            fields.get("Reason", fields["name"]),
            int(next(sizes, 0)),
        )


@dataclass(frozen=True)
class GraphBreak:
    """Where Dynamo ended a graph to run Python. `location` is a file and a line."""

    location: str
    reason: str


@dataclass(frozen=True)
class Graph:
    """One compiled graph. With the target "eager", PyTorch runs all of it."""

    role: str
    target: str
    fallbacks: Sequence[Fallback]
    remarks: Sequence[Remark] = ()
    # The module before any pass, and as JSON the convention for calling it.
    text: str = ""
    convention: str = ""
    # Why a graph of symbolic sizes was compiled for the sizes of one call.
    specialized: str = ""

    def describe(self) -> Iterator[str]:
        if self.specialized:
            yield f"compiled for one shape: {self.specialized}"
        if not self.fallbacks:
            yield "no op fell back"
        yield from describe_fallbacks(self.fallbacks)

        counts: Counter[tuple[str, bool, str]] = Counter()
        sizes = counts.copy()
        for remark in self.remarks:
            counts[key := (remark.pass_name, remark.applied, remark.reason)] += 1
            sizes[key] += remark.bytes
        for key, count in counts.items():
            name, applied, reason = key
            size = f", {sizes[key]} bytes" if sizes[key] else ""
            yield f"{name}: {'made' if applied else 'declined'} {count}{size}: {reason}"


@dataclass(frozen=True, repr=False)
class Report:
    graphs: Sequence[Graph]
    breaks: Sequence[GraphBreak] = ()

    @property
    def fallbacks(self) -> list[Fallback]:
        return [fallback for graph in self.graphs for fallback in graph.fallbacks]

    @property
    def remarks(self) -> list[Remark]:
        return [remark for graph in self.graphs for remark in graph.remarks]

    def __repr__(self) -> str:
        lines = []
        for number, graph in enumerate(self.graphs):
            lines.append(f"graph {number}: {graph.role}, target {graph.target}")
            lines += (f"  {line}" for line in graph.describe())
        lines += (f"graph break at {x.location}: {x.reason}" for x in self.breaks)
        return "\n".join(lines) or "torch.compile has compiled nothing"


_graphs: deque[Graph] = deque(maxlen=1000)
_breaks: deque[GraphBreak] = deque(maxlen=1000)
on_clear_caches(_graphs.clear)
on_clear_caches(_breaks.clear)


def record(graph: Graph) -> None:
    _graphs.append(graph)


def record_break(graph_break: GraphBreak) -> None:
    if graph_break not in _breaks:
        _breaks.append(graph_break)


def explain() -> Report:
    """The last 1,000 graphs that torch.compile has compiled since clear_caches."""
    return Report(list(_graphs), list(_breaks))
