"""Times lookups and running sums along a growing axis, and the checks of indices.

Times are processor time, the best of several runs. Exits with 1 if 8 times the
length takes over 20 times as long, or if the checks cost over 1% of a step.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

import graph_opt

sys.path.append(str(Path(__file__).resolve().parents[1] / "test" / "python"))
from decoder import Decoder, next_token_loss

ROWS, SHORT, LONG = 32, 640, 5120
GROWTH_LIMIT, SHARE_LIMIT = 20, 0.01
LOOKUPS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "gather": lambda x, at: x.gather(1, at),
    "scatter of a number": lambda x, at: x.scatter(1, at, 0.5),
    "scatter_add": lambda x, at: x.scatter_add(1, at, x),
    "cumsum": lambda x, _: x.cumsum(1),
}


def best(work: Callable[[], object], repeat: int) -> float:
    times = []
    for _ in range(repeat + 1):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def time_both_ways(
    function: Callable[[Tensor, Tensor], Tensor], length: int, repeat: int
) -> float:
    x = torch.randn(ROWS, length, requires_grad=True)
    at, slope = torch.randint(length, x.shape), torch.randn_like(x)
    return best(lambda: torch.autograd.grad(function(x, at), x, slope), repeat)


def report_growth(repeat: int) -> bool:
    print(f"| Forward and backward | {ROWS} x {SHORT} | {ROWS} x {LONG} ", end="")
    print("| Ratio | Eager, long |\n|---|--:|--:|--:|--:|")
    worst = 0.0
    for name, function in LOOKUPS.items():
        fast = torch.compile(function, backend="graph_opt", dynamic=True)
        short, long = (time_both_ways(fast, n, repeat) for n in (SHORT, LONG))
        eager = time_both_ways(function, LONG, repeat)
        worst = max(worst, long / short)
        print(f"| {name} | {short * 1e3:.2f} ms | {long * 1e3:.2f} ms ", end="")
        print(f"| {long / short:.1f} | {eager * 1e3:.2f} ms |")
    return worst <= GROWTH_LIMIT


def time_checks(count: int, indices: Tensor, repeat: int) -> float:
    """A program of so many checks, beyond the time of one that has none."""
    kind = f"tensor<{indices.numel()}xi64>"

    def seconds(checks: int) -> float:
        lines = [
            f'%i{n + 1} = graph.check_index %i{n}, %size "index" '
            f": ({kind}, tensor<i64>) -> {kind}"
            for n in range(checks)
        ]
        module = graph_opt.Module.parse(f"""
          graph.func @main(%i0: {kind}, %size: tensor<i64>) -> {kind} {{
            {" ".join(lines)}
            graph.return %i{checks} : {kind}
          }}""")
        # This target fuses nothing, so each check is a pass over the indices.
        run = graph_opt.compile(module, "reference", optimize=False)
        return best(partial(run, indices.flatten(), indices.max() + 1), 10 * repeat)

    return seconds(count) - seconds(0)


class WordClassifier(nn.Sequential):
    """A step with little work for each index."""

    def __init__(self) -> None:
        super().__init__(nn.Embedding(512, 128), nn.Linear(128, 512))


def report_checks(repeat: int) -> bool:
    print("\n| Step on 32 x 256 words | Time | Checks | Their time | Share |")
    print("|---|--:|--:|--:|--:|")
    words, worst = torch.randint(512, (32, 256)), 0.0
    for name, model in (
        ("Decoder of 2 layers", Decoder(2, 128, 4, 512, 256)),
        ("Embedding and one linear layer", WordClassifier()),
    ):
        module = graph_opt.from_torch(model, (words,), words, next_token_loss)
        run = graph_opt.compile(module)
        step = best(partial(run, *model.parameters(), words, words), repeat)
        module.run_passes("graph-optimize,convert-graph-to-dnnl")
        count = str(module).count("graph_rt.check")
        checks = time_checks(count, words, repeat)
        worst = max(worst, checks / step)
        print(f"| {name} | {step * 1e3:.1f} ms | {count} ", end="")
        print(f"| {checks * 1e3:.3f} ms | {checks / step:.2%} |")
    return worst <= SHARE_LIMIT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=7, help="the best run counts")
    repeat = parser.parse_args().repeat
    torch.manual_seed(0)
    return 0 if all([report_growth(repeat), report_checks(repeat)]) else 1


if __name__ == "__main__":
    sys.exit(main())
