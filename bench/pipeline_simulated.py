"""Simulates pipelines: the balance of cuts, a 70B Llama, and the guide's picture."""

import argparse
import copy
import json
import resource
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import torchvision
import transformers
from overlap_picture import box, text

import graph_opt

FREE_LINKS = "link-latency=0 link-bandwidth=1e30"
COLOURS = {"forward": "#4477aa", "backward": "#ee7733", "weights": "#228833"}


def simulate(module: graph_opt.Module, machine: str = "") -> Any:
    with tempfile.TemporaryDirectory() as folder:
        module.run_passes(f"graph-simulate{{{machine} trace={folder}/trace}}")
        return json.loads(Path(folder, "trace").read_text())


def import_decoder(config: Any, rows: int, length: int, parts: int) -> graph_opt.Module:
    config.use_cache = False
    with torch.device("meta"):
        models: Any = transformers.AutoModelForCausalLM
        model = models.from_config(config).train()
        tokens = torch.zeros(rows, length, dtype=torch.int64)
    batch = {"input_ids": tokens, "labels": tokens}
    return graph_opt.from_torch(model, batch, micro_batches=parts)


def show_cuts() -> None:
    images, labels = torch.zeros(64, 3, 224, 224), torch.zeros(64, dtype=torch.int64)
    loss = torch.nn.functional.cross_entropy
    steps = {
        "GPT-2 small": import_decoder(transformers.GPT2Config(), 32, 1024, 8),
        "ResNet-50": graph_opt.from_torch(
            torchvision.models.resnet50(), (images,), labels, loss, micro_batches=8
        ),
    }
    for name, module in steps.items():
        module.run_passes("split-stages{stages=4 schedule=1f1b},schedule-pipeline")
        times = [x["compute"] for x in simulate(module)["otherData"]["ranks"]]
        shares = " ".join(f"{4 * x / sum(times):.3f}" for x in times)
        print(f"{name}: the stages over their mean: {shares}", flush=True)


def show_large() -> None:
    config = transformers.LlamaConfig(
        vocab_size=128256,
        hidden_size=8192,
        intermediate_size=28672,
        num_hidden_layers=80,
        num_attention_heads=64,
        num_key_value_heads=8,
        dtype=torch.bfloat16,
    )
    began = time.perf_counter()
    whole = import_decoder(config, 16 * 64, 4096, 64)
    print(f"imported in {time.perf_counter() - began:.0f} s", flush=True)
    columns = ["*.[qkv]_proj", "*.gate_proj", "*.up_proj", "lm_head"]
    layouts: dict[str, Any] = dict.fromkeys(columns, ("tp", None))
    layouts |= dict.fromkeys(["*.o_proj", "*.down_proj"], (None, "tp"))
    layouts |= dict.fromkeys(["input_ids", "labels"], ("dp", None))
    whole.shard(layouts, mesh={"pp": 8, "dp": 16, "tp": 8}, shard_optimizer=True)
    for options in "", "skip=begin-end-overlap-inline":
        module, began = copy.copy(whole), time.perf_counter()
        module.run_passes(f"graph-optimize{{{options}}},graph-verify-schedule")
        figures = simulate(module)["otherData"]
        gib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"{options or 'default'}: {time.perf_counter() - began:.0f} s, "
            f"{gib:.1f} GiB; step {figures['step']:.2f} s, bubble "
            f"{figures['bubble']:.1%}, exposed on rank 0 "
            f"{figures['ranks'][0]['exposed']}",
            flush=True,
        )


def draw_schedules() -> str:
    model = torch.nn.Sequential(*(torch.nn.Linear(64, 64, False) for _ in range(16)))
    whole = graph_opt.from_torch(
        model, (torch.zeros(512, 64),), None, torch.sum, micro_batches=8
    )
    machine, shapes, scale = f"{FREE_LINKS} memory-bandwidth=1e30", [], 0.0
    for top, schedule in (24, "1f1b"), (144, "zero-bubble-v"):
        module = copy.copy(whole)
        module.shard(devices=4, schedule=schedule)
        module.run_passes(f"split-stages{{{machine}}},schedule-pipeline")
        trace = simulate(module, machine)
        figures = trace["otherData"]
        scale = scale or 700 / (figures["step"] * 1e6)
        shapes.append(text(0, top - 8, f"{schedule}: {figures['bubble']:.0%} idle"))
        shapes += [text(0, top + 22 * n + 14, f"Rank {n}") for n in range(4)]
        for event in (x for x in trace["traceEvents"] if x.get("cat") == "call"):
            colour = [c for kind, c in COLOURS.items() if kind in event["name"]][-1]
            left, width = 60 + event["ts"] * scale, max(event["dur"] * scale - 1, 0)
            shapes.append(box(left, top + 22 * event["pid"], width, 19, colour))
    for number, (kind, colour) in enumerate(COLOURS.items()):
        left = 60 + 110 * number
        shapes += [box(left, 242, 12, 12, colour), text(left + 18, 252, kind)]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 0 780 264" '
        'font-family="sans-serif" font-size="13">\n'
        + "\n".join([box(-8, 0, 780, 264, "#ffffff"), *shapes])
        + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cuts", "large", "picture"])
    what = parser.parse_args().what
    if what == "picture":
        print(draw_schedules(), end="")
    else:
        (show_cuts if what == "cuts" else show_large)()


if __name__ == "__main__":
    main()
