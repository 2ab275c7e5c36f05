"""Fine-tunes a pretrained causal language model on the lines of a text file.

Run it again with the same --checkpoint to go on where it stopped. Under torchrun,
the processes share each batch.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import torch
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import DTensor
from torch.utils._pytree import tree_map_only
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer

import graph_opt

Batch = dict[str, torch.Tensor]
# A resumed run must have these as they were.
SETTINGS = "model", "batch_size", "length", "lr", "warmup", "seed", "bf16"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("text", type=Path, help="a UTF-8 file")
    add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="or a folder")
    add("--steps", type=positive, default=100, help="in all, over resumptions")
    add("--batch-size", type=positive, default=4, help="lines in a step")
    add("--length", type=positive, default=128, help="tokens at which a line is cut")
    add("--micro-batches", type=positive, default=1, help="parts of a batch")
    add("--lr", type=float, default=5e-5, help="AdamW's learning rate")
    add("--warmup", type=positive, default=10, help="steps until that rate")
    add("--bf16", action="store_true", help="autocast to bf16")
    add("--shard", action="store_true", help="the weights, among torchrun's processes")
    add("--seed", type=int, default=0, help="of the order and of dropout")
    add("--checkpoint", type=Path, default=Path("finetune.pt"), help="read and written")
    add("--save-every", type=positive, default=50, help="steps")
    add("--output", type=Path, help="a folder for the finished model")
    return parser.parse_args()


def read_samples(path: Path, tokenizer: Any, length: int) -> list[list[int]]:
    """Each line with an end token. A long one gives several, which share a token."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        sys.exit(f"cannot read {path} as UTF-8 text: {error}")
    samples = []
    for line in filter(str.strip, lines):
        tokens = [*tokenizer(line, verbose=False).input_ids, tokenizer.eos_token_id]
        starts = range(0, len(tokens) - 1, max(length - 1, 1))
        samples += [tokens[start : start + max(length, 2)] for start in starts]
    if not samples:
        sys.exit(f"{path} has no text")
    return samples


def pad(samples: list[list[int]]) -> Batch:
    rows = list(map(torch.tensor, samples))
    labels = torch.nn.utils.rnn.pad_sequence(rows, True, padding_value=-100)
    mask = (labels != -100).long()
    return {"input_ids": labels * mask, "attention_mask": mask, "labels": labels}


def shuffle(samples: list[list[int]], size: int, seed: int) -> Iterator[list[int]]:
    """The numbers of each batch's samples, epoch after epoch."""
    generator = torch.Generator().manual_seed(seed)
    for _ in count():
        order = torch.randperm(len(samples), generator=generator)
        yield from (batch.tolist() for batch in order.split(size))


def save(state: dict[str, Any], path: Path) -> None:
    """A process that is killed meanwhile leaves the earlier checkpoint whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    torch.save(state, partial)
    os.replace(partial, path)


def main() -> None:
    options = parse_arguments()
    rank, ranks = int(os.getenv("RANK", "0")), int(os.getenv("WORLD_SIZE", "1"))
    mesh = (
        init_device_mesh("cpu", (ranks,), mesh_dim_names=("dp",)) if ranks > 1 else None
    )
    torch.manual_seed(options.seed)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    samples = read_samples(options.text, tokenizer, options.length)
    model: Any = AutoModelForCausalLM.from_pretrained(options.model, dtype="float32")
    model.to("cuda" if torch.cuda.is_available() and ranks == 1 else "cpu").train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=options.lr)
    scheduler = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min(1.0, (done + 1) / options.warmup)
    )
    step = graph_opt.TrainStep(
        model,
        optimizer,
        micro_batches=options.micro_batches,
        clip_grad_norm=1.0,
        autocast=torch.bfloat16 if options.bf16 else None,
        mesh=mesh,
        shard_optimizer=options.shard and ranks > 1,
    )

    settings = {name: getattr(options, name) for name in SETTINGS}
    settings["samples"] = len(samples)
    losses: list[float] = []
    if options.checkpoint.exists():
        state = torch.load(options.checkpoint, map_location="cpu")
        if state.get("settings") != settings:
            sys.exit(f"{options.checkpoint} is of another run: {state.get('settings')}")
        step.load_state_dict(state["step"])
        scheduler.load_state_dict(state["scheduler"])
        losses = state["losses"]

    order = shuffle(samples, options.batch_size, options.seed)
    batches = islice(order, len(losses), options.steps)
    with tqdm(
        batches, initial=len(losses), total=options.steps, unit="step", disable=rank > 0
    ) as bar:
        for numbers in bar:
            batch = pad([samples[n] for n in numbers])
            losses.append(float(step(**{k: x[rank::ranks] for k, x in batch.items()})))
            scheduler.step()
            bar.set_postfix(loss=f"{losses[-1]:.3f}", refresh=False)
            is_due = (
                len(losses) % options.save_every == 0 or len(losses) == options.steps
            )
            if is_due:
                # One file serves any count of processes.
                whole = tree_map_only(DTensor, DTensor.full_tensor, step.state_dict())
                state = {"step": whole, "scheduler": scheduler.state_dict()}
                state |= {"settings": settings, "losses": losses}
                if rank == 0:
                    save(state, options.checkpoint)
    weights = step.full_state_dict() if options.output else None
    if rank > 0:
        return
    print(f"step {len(losses)}: loss {losses[-1]:.4f}, saved in {options.checkpoint}")
    if options.output:
        model.save_pretrained(options.output, state_dict=weights)
        tokenizer.save_pretrained(options.output)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("stopped; the same command goes on from the last checkpoint")
