"""Ten updates on each kind of mesh, with unequal batches, against one eager process."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import decoder
import torch
from resnet import Bottleneck
from runtime_abi import Program, describe
from torch import Tensor, nn
from training import Training

NAME = "meshes"
RATE, CLIP = 0.1, 0.5
# The first data-parallel rank gets a third, and so at times no rows.
ROWS = (6, 5, 2, 6, 4, 3, 6, 2, 5, 6)
# The dimension that tp splits, by the end of a parameter's name.
TENSOR_SPLITS = {
    **dict.fromkeys(["query.weight", "key.weight", "value.weight", "up.weight"], 0),
    **dict.fromkeys(["out.weight", "down.weight"], 1),
    "tokens.weight": 0,
    "branch.0.weight": 0,
    "branch.3.weight": 1,
}


@dataclass(frozen=True)
class Mesh:
    dp: int
    tp: int
    is_sharded: bool = False

    def __str__(self) -> str:
        return f"dp{self.dp}-tp{self.tp}" + "-sharded" * self.is_sharded

    def find_splits(self, name: str, tensor: Tensor) -> tuple[int, int]:
        """The dimensions that dp and tp split, or -1."""
        ends = (dim for end, dim in TENSOR_SPLITS.items() if name.endswith(end))
        by_tp = next(ends, -1) if self.tp > 1 else -1
        free = (
            d
            for d, size in enumerate(tensor.shape)
            if d != by_tp and size % self.dp == 0
        )
        is_sharded = self.is_sharded and isinstance(tensor, nn.Parameter)
        return next(free, -1) if is_sharded else -1, by_tp

    def cut_state(self, model: nn.Module, rank: int) -> list[Tensor]:
        parts = []
        for name, whole in (*model.named_parameters(), *model.named_buffers()):
            part, places = whole.detach(), divmod(rank, self.tp)
            for dim, count, place in zip(
                self.find_splits(name, whole), (self.dp, self.tp), places, strict=True
            ):
                part = part if dim < 0 else part.chunk(count, dim)[place]
            parts.append(part.clone(memory_format=torch.contiguous_format))
        return parts

    def cut_rows(self, tensor: Tensor, rows: int, rank: int) -> Tensor:
        shares = (
            [slice(rows)]
            if self.dp == 1
            else [slice(rows // 3), slice(rows // 3, rows)]
        )
        return tensor[shares[rank // self.tp]]


MESHES = Mesh(2, 1), Mesh(2, 1, True), Mesh(1, 2), Mesh(2, 2, True)


def make_models() -> dict[str, Training]:
    torch.manual_seed(0)
    text = decoder.Decoder(layers=1, width=8, heads=2, vocabulary=12, context=5)
    (tokens,), following = decoder.token_batch(text, max(ROWS), 5)
    following[1:4, 3:] = -100
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 3)
    network = nn.Sequential(Bottleneck(8, 2, 1), *head)
    images, labels = (
        torch.randn(max(ROWS), 8, 3, 3).double(),
        torch.randint(3, (max(ROWS),)),
    )
    return {
        "decoder": Training(
            "", text.double(), tokens, following, decoder.next_token_loss, CLIP
        ),
        "resnet": Training(
            "", network.double(), images, labels, nn.functional.cross_entropy, CLIP
        ),
    }


def train_eagerly(work: Training) -> tuple[Tensor, nn.Module]:
    model, losses = work.copy_to("cpu").model, []
    optimizer = torch.optim.SGD(model.parameters(), RATE)
    for rows in ROWS:
        losses.append(work.loss(model(work.inputs[:rows]), work.labels[:rows]))
        torch.autograd.backward(losses[-1])
        nn.utils.clip_grad_norm_(model.parameters(), CLIP)
        optimizer.step()
        optimizer.zero_grad()
    return torch.stack(losses).detach(), model


def train_rank(
    runtime: ctypes.CDLL,
    library: Path,
    work: Training,
    mesh: Mesh,
    on_gpu: bool,
    rank: int,
    communicator: int,
) -> list[Tensor]:
    """The losses, and the rank's state."""
    state, losses, program = mesh.cut_state(work.model, rank), [], None
    settings = [torch.tensor(x, dtype=torch.float64) for x in ([RATE, 0], CLIP)]
    try:
        if on_gpu and runtime.graphCommunicatorSelectGpu(communicator):
            raise RuntimeError(runtime.graphLastError().decode())
        program = Program.load(runtime, library, communicator)
        for rows in ROWS:
            batch = [mesh.cut_rows(x, rows, rank) for x in (work.inputs, work.labels)]
            results, failure = program.make_outputs("cpu"), None
            try:
                program.run(describe([*state, *batch, *settings]), describe(results))
            except RuntimeError as error:
                failure = str(error).encode()
            if runtime.graphCommunicatorFinish(communicator, failure):
                raise RuntimeError(runtime.graphLastError().decode())
            losses.append(results[0])
            for number, result in enumerate(results):
                if (
                    old := runtime.graphProgramUpdatedInput(program.handle, number)
                ) >= 0:
                    state[old] = result
    finally:
        if program:
            program.close()
        runtime.graphCommunicatorDestroy(communicator)
    return [torch.stack(losses), *state]


def check(runtime: ctypes.CDLL, programs: Path, device: str) -> tuple[str, list[str]]:
    """A rank is a thread with a GPU of its own, so few GPUs run few meshes."""
    most = torch.cuda.device_count() if device == "cuda" else 4
    meshes = [mesh for mesh in MESHES if mesh.dp * mesh.tp <= most]
    problems: list[str] = []
    for name, work in make_models().items():
        losses, trained = train_eagerly(work)
        for mesh in meshes:
            ranks, library = mesh.dp * mesh.tp, programs / f"{NAME}-{name}-{mesh}.so"
            communicators = (ctypes.c_void_p * ranks)()
            runtime.graphCommunicatorCreateThreads(ranks, communicators)
            train = partial(train_rank, runtime, library, work, mesh, device == "cuda")
            with ThreadPoolExecutor(ranks) as threads:
                each = list(threads.map(train, range(ranks), communicators))
            problems += (
                f"{name} on {mesh}: result {number} of rank {rank} is wrong"
                for rank, results in enumerate(each)
                for number, pair in enumerate(
                    zip(results, [losses, *mesh.cut_state(trained, rank)], strict=True)
                )
                if not torch.allclose(*pair, rtol=1e-9, atol=1e-11)
            )
    return f"{len(meshes)} of {len(MESHES)} meshes fit {most} devices", problems
