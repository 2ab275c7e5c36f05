"""What the CPU target does to spare memory and passes over it."""

import copy
import gc
import weakref

import pytest
import torch
import torch.nn.functional as F
from decoder import Decoder, next_token_loss, token_batch
from eager_step import distance, eager_step
from torch import nn

import graph_opt

LAYERS, IMAGES = 8, (2, 16, 32, 32)
IMAGE_BYTES = 4 * torch.Size(IMAGES).numel()


def compile_and_check(model, inputs, target, loss_fn, tolerance):
    """Returns the compiled step, and its text on buffers."""
    module = graph_opt.from_torch(model, inputs, target, loss_fn)
    run = graph_opt.compile(module, cache=False)
    actual = run(*model.parameters(), *model.buffers(), *inputs, target)
    exact = [x.double() if x.is_floating_point() else x for x in (*inputs, target)]
    expected = eager_step(copy.deepcopy(model).double(), exact[:-1], exact[-1], loss_fn)
    gradients = slice(1, 1 + len(list(model.parameters())))
    assert distance(actual[:1], expected[:1]) < 1e-5
    assert distance(actual[gradients], expected[gradients]) < tolerance
    module.run_passes("graph-optimize,convert-graph-to-dnnl")
    return run, str(module)


def count_recomputed(run):
    return sum("computed again" in remark.reason for remark in run.remarks)


@pytest.mark.parametrize("activation", [nn.ReLU, nn.ReLU6])
def test_a_layer_keeps_one_image_for_its_gradient(activation):
    torch.manual_seed(0)
    model = nn.Sequential()
    for _ in range(LAYERS):
        model += nn.Sequential(
            nn.Conv2d(16, 16, 1, bias=False), nn.BatchNorm2d(16), activation()
        )
    x, target = torch.randn(2, *IMAGES)
    # A tie in an activation that rounding turns the other way costs this much.
    run, _ = compile_and_check(model, (x,), target, F.mse_loss, 5e-3)
    assert count_recomputed(run) >= LAYERS - 1
    assert run.peak_bytes < 2 * LAYERS * IMAGE_BYTES


def test_decoder_holds_no_scores_and_recomputes_through_views():
    torch.manual_seed(0)
    model = Decoder(layers=2, width=64, context=160)
    inputs, target = token_batch(model, 2, 160)
    run, text = compile_and_check(model, inputs, target, next_token_loss, 1e-5)
    assert text.count("attention_forward<") == text.count("attention_backward<") == 2
    assert "160x160" not in text
    assert count_recomputed(run) >= 2


@pytest.mark.parametrize(("returned", "kernels"), [("%z", 2), ("%y, %z", 1)])
def test_only_a_tensor_whose_source_lives_on_is_recomputed(returned, kernels):
    chain = "\n".join(
        f"%c{i + 1} = graph.matmul %c{i}, %x : (!t, !t) -> !t" for i in range(20)
    )
    for source, wanted in [("%x", kernels), ("%dying", 1)]:
        module = graph_opt.Module.parse(f"""
            !t = tensor<128x128xf32>
            graph.func @main(%x: !t) -> ({", ".join(["!t"] * returned.count("%"))}) {{
              %dying = graph.matmul %x, %x : (!t, !t) -> !t
              %y = graph.relu {source} : !t
              %c0 = graph.matmul %y, %x : (!t, !t) -> !t
              {chain}
              %z = graph.matmul %c20, %y : (!t, !t) -> !t
              graph.return {returned} : {", ".join(["!t"] * returned.count("%"))}
            }}""")
        module.run_passes("convert-graph-to-dnnl")
        assert str(module).count("linalg.generic") == wanted


def compile_doubling():
    return graph_opt.compile(
        graph_opt.Module.parse("""
            graph.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
              %y = graph.add %x, %x : tensor<?xf32>
              graph.return %y : tensor<?xf32>
            }""")
    )


def test_a_large_result_lends_its_memory_only_once_it_is_dead():
    run, ones = compile_doubling(), torch.ones(2**18)
    (first,) = run(ones)
    address, view, storage = first.data_ptr(), first[5:], first.untyped_storage()
    del first
    (second,) = run(2 * ones)
    assert view.eq(2).all()
    del view
    (third,) = run(3 * ones)
    assert address not in (second.data_ptr(), third.data_ptr())
    del storage
    (fourth,) = run(4 * ones)
    assert fourth.data_ptr() == address

    program = weakref.ref(run)
    del run
    gc.collect()
    assert program() is None
    assert second.eq(4).all() and third.eq(6).all() and fourth.eq(8).all()
