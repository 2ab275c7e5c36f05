"""Fails on an include or an import that points the wrong way, or closes a cycle.

In the compiler, a layer is a folder of lib/ whose CMakeLists.txt calls graph_layer,
with its twin in include/graph and those of its subfolders that are no layers
themselves. CMake only lets a layer use earlier ones, so no cycle can pass.
The layers of the runtime and of the Python package are listed here.
"""

import ast
import graphlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^#?include "(.+)"', re.MULTILINE)

# From the bottom up. A layer may use those of earlier rows, but not its neighbours.
# The runtime's layers are folders.
RUNTIME_LAYERS = ["include", "core", "ranks", "cpu cuda mpi"]
# A module of graph_opt is in the layer with the longest name that leads its own.
# Modules that are joined by + are one layer.
PYTHON_LAYERS = [
    "sharding_types commands progress",
    "_native",
    "interrupts ir micro_batches output_files stablehlo",
    "pytorch_runtime sharding",
    "primitives",
    "mindspore_runtime report",
    "pickling",
    "compiled",
    # What the importers' rules are written with, then the rules, then the importers.
    "pytorch.symbols+pytorch.tensors",
    "mindspore.emitter+mindspore.items+mindspore.keys+mindspore.literals"
    "+mindspore.model+mindspore.scopes+mindspore.state",
    "pytorch.aten mindspore.ops",
    "pytorch mindspore",
    "pytorch.backend import_command training",
    "__init__",
]


@dataclass
class Layer:
    name: str
    folder: Path
    uses: list[str]
    # Public headers outside its own folders, by their include paths.
    headers: list[str]


def read_layer(file: Path) -> Layer | None:
    text = re.sub("#.*", "", file.read_text())
    call = re.search(r"graph_layer\((\w+)([^)]*)\)", text)
    if not call:
        return None
    parts = dict(re.findall(r"\b([A-Z]{4,})\s(.*?)(?=\s[A-Z]{4,}\s|$)", call[2], re.S))
    uses, headers = (parts.get(key, "").split() for key in ("USES", "HEADERS"))
    return Layer(call[1], file.parent, uses, headers)


class CompilerLayers:
    def __init__(self, root: Path) -> None:
        self.root, self.lib, self.public = root, root / "lib", root / "include"
        found = map(read_layer, self.lib.rglob("CMakeLists.txt"))
        self.by_name = {layer.name: layer for layer in found if layer}

    def find_owner(self, file: Path) -> Layer | None:
        layers = self.by_name.values()
        if file.is_relative_to(self.public):
            spelling = str(file.relative_to(self.public))
            for layer in layers:
                if spelling in layer.headers:
                    return layer
            file = self.lib / spelling.removeprefix("graph/")
        around = [layer for layer in layers if file.is_relative_to(layer.folder)]
        return max(around, key=lambda layer: len(layer.folder.parts), default=None)

    def list_usable(self, layer: Layer) -> set[str]:
        usable, pending = set(), [layer.name]
        while pending:
            if (name := pending.pop()) not in usable:
                usable.add(name)
                pending += self.by_name[name].uses
        return usable

    def judge(self, file: Path, own: Layer, spelling: str) -> str | None:
        is_public = spelling.startswith("graph/")
        target = ((self.public if is_public else file.parent) / spelling).resolve()
        if not is_public and not target.exists():
            return None
        other = self.find_owner(target)
        if not other or other.name not in self.list_usable(own):
            return f"{own.name} does not use {other.name if other else 'its folder'}"
        if other is not own and not is_public:
            return f"it is private to {other.name}"
        return None

    def list_faults(self) -> list[str]:
        faults = []
        for file in sorted([*self.lib.rglob("*"), *self.public.rglob("*")]):
            if file.suffix not in (".cpp", ".h", ".td"):
                continue
            place, own = file.relative_to(self.root), self.find_owner(file)
            if not own:
                faults.append(f"{place}: is in no layer")
                continue
            faults += [
                f"{place}: cannot include {spelling}: {reason}"
                for spelling in INCLUDE.findall(file.read_text())
                if (reason := self.judge(file, own, spelling))
            ]
        return faults


def list_faults_of_order(rows: list[str], uses: dict[str, set[str]]) -> Iterator[str]:
    """`uses` says what each file includes or imports, in names with / or dots."""
    places = {
        name: (height, layer)
        for height, row in enumerate(rows)
        for layer in row.split()
        for name in layer.split("+")
    }

    def find_owner(file: str) -> str | None:
        around = (name for name in places if re.match(rf"{name}($|[./])", file))
        return max(around, key=len, default=None)

    for file, used in sorted(uses.items()):
        if not (own := find_owner(file)):
            yield f"{file}: is in no layer"
            continue
        for target in sorted(used):
            other = find_owner(target) or own
            if places[other] != places[own] and places[other][0] >= places[own][0]:
                yield f"{file}: cannot use {target}: {other} is not below {own}"
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        yield f"{cycle[0]}: is in a cycle: {' -> '.join(cycle)}"


def read_includes(runtime: Path) -> dict[str, set[str]]:
    files = {file for file in runtime.rglob("*") if file.suffix in (".cpp", ".h")}
    return {
        str(file.relative_to(runtime)): {
            str(target.relative_to(runtime))
            for spelling in INCLUDE.findall(file.read_text())
            for folder in (file.parent, runtime, runtime / "include")
            if (target := (folder / spelling).resolve()) in files
        }
        for file in files
    }


def list_imported(file: Path, folders: tuple[str, ...]) -> Iterator[list[str]]:
    """Each name's path from the top, be it in a function or for a type checker."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = folders[: len(folders) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def read_imports(package: Path) -> dict[str, set[str]]:
    files = {
        file.relative_to(package.parent).with_suffix("").parts: file
        for file in package.rglob("*")
        if file.suffix in (".py", ".pyi")
    }

    def find_module(path: list[str]) -> str | None:
        """The path may end in something that the module defines."""
        for stem in path, path[:-1]:
            for parts in tuple(stem), (*stem, "__init__"):
                if parts in files:
                    return ".".join(parts[1:])
        return None

    return {
        ".".join(parts[1:]): set(
            filter(None, map(find_module, list_imported(file, parts[:-1])))
        )
        for parts, file in files.items()
    }


def list_faults(root: Path) -> list[str]:
    runtime = list_faults_of_order(RUNTIME_LAYERS, read_includes(root / "runtime"))
    python = list_faults_of_order(
        PYTHON_LAYERS, read_imports(root / "python/graph_opt")
    )
    return [
        *CompilerLayers(root).list_faults(),
        *(f"runtime/{fault}" for fault in runtime),
        *(f"graph_opt.{fault}" for fault in python),
    ]


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT
    sys.exit("\n".join(list_faults(root)) or None)
