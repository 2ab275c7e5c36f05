"""Times TrainStep on a GPU against PyTorch, on stock models under bf16 autocast."""

import argparse
import copy
import itertools
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch
import torchvision
import transformers

import graph_opt

Batch = dict[str, torch.Tensor]
Step = Callable[[], torch.Tensor]
OURS = "graph-opt"
# The mode of torch.compile for each peer.
PEERS = {"eager": None, "compile": "default", "reduce-overhead": "reduce-overhead"}
STEPS_IN_A_ROUND = 6


@dataclass
class Work:
    model: torch.nn.Module
    # A side goes through them again and again.
    batches: list[Batch]

    @property
    def is_text(self) -> bool:
        return "input_ids" in self.batches[0]


def draw_text(vocabulary: int, rows: int, length: int, is_padded: bool) -> Batch:
    tokens = torch.randint(1, vocabulary, (rows, length))
    if not is_padded:
        return {"input_ids": tokens, "labels": tokens.clone()}
    # The rows fill from all of the length down to half of it.
    mask = torch.arange(length) < length * torch.linspace(1, 0.5, rows)[:, None]
    labels = tokens.masked_fill(~mask, -100)
    return {"input_ids": tokens * mask, "attention_mask": mask.long(), "labels": labels}


def make_resnet() -> Work:
    model = torchvision.models.resnet50().to(memory_format=torch.channels_last)
    images = torch.randn(128, 3, 224, 224).to(memory_format=torch.channels_last)
    return Work(model, [{"images": images, "labels": torch.randint(1000, (128,))}])


def make_gpt2() -> Work:
    config: Any = transformers.GPT2Config(use_cache=False)
    model = transformers.GPT2LMHeadModel(config)
    return Work(model, [draw_text(config.vocab_size, 8, 1024, False)])


def make_llama() -> Work:
    """With the sizes of SmolLM2-135M."""
    config: Any = transformers.LlamaConfig(
        vocab_size=49152,
        hidden_size=576,
        intermediate_size=1536,
        num_hidden_layers=30,
        num_attention_heads=9,
        num_key_value_heads=3,
        tie_word_embeddings=True,
        use_cache=False,
    )
    model = transformers.LlamaForCausalLM(config)
    return Work(model, [draw_text(config.vocab_size, 8, 1024, True)])


def make_bert() -> Work:
    config: Any = transformers.BertConfig()
    batches = [draw_text(config.vocab_size, 32, n, True) for n in (301, 384, 227)]
    return Work(transformers.BertForMaskedLM(config), batches)


WORKS = {
    "resnet50": make_resnet,
    "gpt2": make_gpt2,
    "llama": make_llama,
    "bert": make_bert,
}


def find_loss(model: Any, **batch: torch.Tensor) -> Any:
    if "images" in batch:
        scores = model(batch["images"])
        return torch.nn.functional.cross_entropy(scores, batch["labels"])
    return model(**batch).loss


def make_side(work: Work, side: str) -> Step:
    model = copy.deepcopy(work.model).cuda().train()
    batches = itertools.cycle(
        [{name: x.cuda() for name, x in batch.items()} for batch in work.batches]
    )
    clip = 1.0 if work.is_text else None
    optimizer = (
        torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)
        if work.is_text
        else torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9, fused=True)
    )
    if side == OURS:
        ours = graph_opt.TrainStep(
            model, optimizer, find_loss, clip_grad_norm=clip, autocast=torch.bfloat16
        )
        return lambda: ours(**next(batches))
    mode = PEERS[side]
    forward = torch.compile(find_loss, mode=mode) if mode else find_loss

    def step() -> Any:
        with torch.autocast("cuda", torch.bfloat16):
            loss = forward(model, **next(batches))
        loss.backward()
        if clip:
            torch.nn.utils.clip_grad_norm_(model.parameters(), clip)
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    return step


def run_round(step: Step) -> tuple[float, float]:
    """The seconds of a step among several that are queued, and the last loss."""
    start = time.perf_counter()
    for _ in range(STEPS_IN_A_ROUND - 1):
        step()
    loss = step().item()
    return (time.perf_counter() - start) / STEPS_IN_A_ROUND, loss


def warm_up(work: Work, side: str) -> Step:
    held = torch.cuda.memory_allocated()
    step = make_side(work, side)
    seconds = STEPS_IN_A_ROUND * run_round(step)[0]
    torch.cuda.reset_peak_memory_stats()
    run_round(step)
    peak = (torch.cuda.max_memory_allocated() - held) / 2**20
    print(f"  {side:16} ready after {seconds:5.1f} s, peak {peak:6.0f} MiB", flush=True)
    return step


def race(sides: Mapping[str, Step], rounds: int) -> None:
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in sides}
    for turn in range(rounds):
        for name in sorted(sides, reverse=turn % 2 == 1):
            results[name].append(run_round(sides[name]))
    times = {name: [1e3 * t for t, _ in each] for name, each in results.items()}
    for name, own in times.items():
        median = statistics.median(own)
        print(
            f"  {name:16}{median:8.2f} ms ({min(own):.2f} to {max(own):.2f})"
            f"{median / statistics.median(times[OURS]):6.2f}x,"
            f" last loss {results[name][-1][1]:.4f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--rounds", type=int, default=7)
    flags = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device")
    gpu, cudnn = torch.cuda.get_device_name(), torch.backends.cudnn.version()
    print(f"{gpu}, PyTorch {torch.__version__}, cuDNN {cudnn}")
    torch.backends.cudnn.benchmark = True
    for name in flags.models:
        print(name, flush=True)
        torch.manual_seed(0)
        torch.compiler.reset()
        work = WORKS[name]()
        race({side: warm_up(work, side) for side in (OURS, *flags.peers)}, flags.rounds)


if __name__ == "__main__":
    main()
