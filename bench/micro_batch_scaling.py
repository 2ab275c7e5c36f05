"""Times importing and compiling a step for 80 micro-batches, and for 800."""

import argparse
import sys
import time

import torch
import torchvision

import graph_opt

FEW, MANY = 80, 800
# Linear growth gives 10, less what does not grow.
MOST_GROWTH = 13


def time_compiling(model: torch.nn.Module, count: int) -> float:
    images, labels = torch.empty(2 * count, 3, 32, 32), torch.zeros(2 * count).long()
    start = time.process_time()
    step = graph_opt.from_torch(model, (images,), labels, micro_batches=count)
    graph_opt.compile(step, cache=False)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="resnet18", help="of torchvision")
    model = torchvision.models.get_model(parser.parse_args().model, num_classes=10)
    # The first import loads PyTorch's tracer.
    _, few, many = (time_compiling(model, count) for count in (2, FEW, MANY))
    print(f"{FEW}: {few:.1f} s, {MANY}: {many:.1f} s, {many / few:.1f} times as long")
    sys.exit(many > MOST_GROWTH * few)


if __name__ == "__main__":
    main()
