"""The arena of a real step is within 5% of the most bytes that are alive at once."""

import functools
import re
import subprocess

import pytest
import torch
import torchvision
from checkout import GRAPH_OPT
from decoder import Decoder, next_token_loss, token_batch
from printed import one_op_a_line

import graph_opt

OPTIONS = {"googlenet": {"aux_logits": False, "init_weights": False}}


@functools.lru_cache(maxsize=1)
def network(name):
    if name == "decoder":
        return Decoder(layers=4, width=256, heads=4, vocabulary=4096, context=256)
    return torchvision.models.get_model(name, **OPTIONS.get(name, {}))


def import_step(name, micro_batches):
    model = network(name)
    if name == "decoder":
        batch, options = token_batch(model, 4, 256), {"loss_fn": next_token_loss}
    else:
        labels = torch.zeros(16, dtype=torch.long)
        batch, options = ((torch.zeros(16, 3, 224, 224),), labels), {}
    return graph_opt.from_torch(model, *batch, micro_batches=micro_batches, **options)


@pytest.mark.parametrize("micro_batches", [1, 4])
@pytest.mark.parametrize("name", ["resnet50", "mobilenet_v2", "googlenet", "decoder"])
def test_arena_is_close_to_the_bytes_alive(name, micro_batches):
    # The verifier rejects buffers that share bytes while both are alive.
    passes = ["--graph-optimize", "--convert-graph-to-dnnl", "--graph-verify-schedule"]
    lowered = subprocess.run(
        [GRAPH_OPT, *passes, "--remarks-filter=convert-graph-to-dnnl"],
        input=str(import_step(name, micro_batches)),
        capture_output=True,
        text=True,
        check=True,
    )
    pattern = r"the frame of @main has (\d+) bytes, and at most (\d+) are alive"
    ((arena, alive),) = re.findall(pattern, lowered.stderr)
    text = one_op_a_line(lowered.stdout)
    assert re.search(rf"@main\(.*memref<{arena}xi8> {{graph_rt.frame}}", text)
    assert int(alive) <= int(arena) <= 1.05 * int(alive)
