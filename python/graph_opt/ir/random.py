"""Random numbers as a pure function of a key, an op's label and a position.

`random_uniform` hashes its seed, so seeds that differ at all give unrelated numbers.
A key is therefore told apart for each op by adding to it.
"""

import hashlib
import math
from dataclasses import dataclass

from graph_opt.ir.builder import Builder
from graph_opt.ir.values import Tensor, TensorType

KEY_TYPE = TensorType((), "i64")


def digest(data: bytes) -> int:
    """An i64 that is the same in every process, unlike `hash`."""
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def call_key(b: Builder, follows_torch: bool = True) -> Tensor:
    """The one key of a call of `main`. A step that draws nothing drops the op."""
    key = Tensor(KEY_TYPE, "key")
    mark = "{{graph.torch_generator}} " if follows_torch else ""
    b.append("next_seed", [], [key], mark + ": {result_type}")
    return key


@dataclass
class Stream:
    """The draws of one op. Streams with the same key and label are equal."""

    key: Tensor
    label: str
    _draws: int = 0

    def seed(self, b: Builder) -> Tensor:
        """An i64 scalar that no other draw has."""
        seed = b.add(self.key, digest(f"{self.label} {self._draws}".encode()))
        self._draws += 1
        return seed

    def uniform(self, b: Builder, sizes: Tensor, result: TensorType) -> Tensor:
        """Numbers in [0, 1). `sizes` lists the shape of `result`, an f32 type."""
        operands = [self.seed(b), b.constant(0, "i64"), sizes]
        return b.multi_result_op("random_uniform", operands, [result])[0]

    def normal(self, b: Builder, sizes: Tensor, result: TensorType) -> Tensor:
        """Standard normal numbers, by the Box-Muller transform."""
        u, v = (self.uniform(b, sizes, result) for _ in range(2))
        radius = b.pointwise("sqrt", b.mul(b.pointwise("log", b.sub(1, u)), -2))
        return b.mul(radius, b.pointwise("cos", b.mul(v, 2 * math.pi)))
