"""Fails on an include that leaves the layers which its own layer says it uses.

A layer is a folder of lib/ whose CMakeLists.txt calls graph_layer, with its twin in
include/graph and those of its subfolders that are no layers themselves.
CMake only lets a layer use earlier ones, so no cycle can pass.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^#?include "(.+)"', re.MULTILINE)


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


class Layers:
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


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT
    sys.exit("\n".join(Layers(root).list_faults()) or None)
