"""The CUDA runtime in another's process: memory, captures, seeds and TF32.

All of it runs on the stand-in. test_cuda_device.py has the same for a GPU.
"""

import os
import sys
from pathlib import Path

import pytest
import torch
from checkout import BUILD, GRAPH_RUN, STAND_IN, preloading, succeed

from graph_opt.pytorch_runtime import gpu_settings

T = "tensor<2x2x1x1xf32>"
# Library calls alone, with an arena, scratch space and a constant.
CONVOLUTIONS = f"""graph.func @main(%x: {T}) -> {T} {{
  %w = graph.constant dense<[[[[1.0]], [[2.0]]], [[[2.0]], [[1.0]]]]> : {T}
  %h = graph.conv2d %x, %w : ({T}, {T}) -> {T}
  %y = graph.conv2d %h, %w : ({T}, {T}) -> {T}
  graph.return %y : {T} }}"""
SEEDS = """graph.func @main(%x: tensor<i64>) -> tensor<i64> {
  %seed = graph.next_seed : tensor<i64>
  graph.return %seed : tensor<i64> }"""
REDUCTION = f"""graph.func @main(%x: {T}) -> {T} {{
  %y = graph.all_reduce %x groups [[0]] : ({T}) -> {T}
  graph.return %y : {T} }}"""
D = "tensor<?x2x1x1xf32>"
DYNAMIC = f"graph.func @main(%x: {D}) -> {D} {{ graph.return %x : {D} }}"
PRELUDE = """
from stand_in_caller import *
x, y = Tensor.image(), Tensor.image()
x.floats[:] = [1] * 4
def check(launch, n):
    x.floats[:] = [n] * 4
    launch()
    assert y.floats[:] == [9 * n] * 4, y.floats[:]
"""


def run_script(script, words, *libraries):
    """The words that were printed, in the parts that the script's bars divide."""
    preloaded = " ".join(map(str, [STAND_IN, *libraries]))
    variables = os.environ | preloading(preloaded) | {"STAND_IN": f"trace {words}"}
    folder = Path(__file__).parent
    printed = succeed(sys.executable, "-c", script, env=variables, cwd=folder)
    return [part.split() for part in printed.replace("stand-in:", "").split("|")]


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    folder, prelude = tmp_path_factory.mktemp("programs"), PRELUDE
    sources = {"CONVOLUTIONS": CONVOLUTIONS, "SEEDS": SEEDS, "DYNAMIC": DYNAMIC}
    for name, text in (sources | {"REDUCTION": REDUCTION}).items():
        library = folder / f"{name}.so"
        flags = "--target=cuda", f"--emit-library={library}"
        succeed(GRAPH_RUN, "-", *flags, input=text)
        prelude += f"{name} = {str(library)!r}\n"
    return lambda script, words="": run_script(prelude + script, words)


def test_all_memory_comes_from_the_allocator_and_goes_back(call):
    script = """
allocator, odd = Allocator(), Tensor.image(offset=4)
odd.floats[:] = [1] * 4
say("|")
program = Program(CONVOLUTIONS, allocator)
program.run(odd, y)
assert y.floats[:] == [9] * 4
assert len(allocator.live) == 4  # The arena, scratch, the constant and a copy.
program.call("SetGpuAllocator", None)
say("|")
program.call("Destroy")
assert not allocator.live
"""
    _, running, ending = call(script, "memory waits")
    assert "search" in running and "cudaMalloc" not in running
    assert ending[:2] == ["wait", "release"]


def test_a_block_goes_back_behind_its_work_on_another_stream(call):
    script = """
for stream in FIRST_STREAM, SECOND_STREAM:
    allocator = Allocator()
    program = Program(CONVOLUTIONS, allocator)
    program.run(x, y)
    allocator.hooks.lends = True
    program.call("SetGpuAllocator", byref(allocator.hooks))
    say("|")
    program.run(x, y, stream)
    say("|")
"""
    _, same, _, other, _ = call(script, "waits")
    assert "release" in same and "wait" not in same
    assert other.index("wait") < other.index("release")


def test_a_full_allocator_fails_the_run_and_not_the_program(call):
    call("""
allocator = Allocator()
program, allocator.is_full = Program(CONVOLUTIONS, allocator), True
assert "out of memory" in program.attempt(x, y)
allocator.is_full = False
check(lambda: program.run(x, y), 2)
""")


def test_programs_share_lent_memory_handles_and_searches(call):
    script = """
allocator = Allocator(lends=True)
for _ in range(3):
    say("|")
    program = Program(CONVOLUTIONS, allocator)
    for n in range(1, 5):
        check(lambda: program.run(x, y), n)
assert len(allocator.live) == 3  # Each program's constant.
"""
    _, first, *others = call(script, "memory")
    assert first.count("handle") == 1 and first.count("search") == 2
    for events in others:
        assert "handle" not in events and "search" not in events
        assert "replay" in events and "suggested" not in events


def test_a_graph_is_not_replayed_on_scratch_space_that_has_moved(call):
    call("""
allocator = Allocator(lends=True)
program = Program(CONVOLUTIONS, allocator)
for n in range(1, 5):
    check(lambda: program.run(x, y), n)
scratch = next(x for x in allocator.idle if allocator.sizes[x] == 3072)
allocator.idle.remove(scratch)
ctypes.memset(scratch, 7, 1)
check(lambda: program.run(x, y), 5)
assert ctypes.string_at(scratch, 1) == bytes([7])
""")


@pytest.mark.parametrize("allocator", ["None", "Allocator()", "Allocator(lends=True)"])
def test_a_warm_run_goes_into_the_callers_graph(call, allocator):
    call(f"""
allocator = {allocator}
program = Program(CONVOLUTIONS, allocator)
for _ in range(4):  # It has a graph of its own for these addresses by now.
    program.run(x, y)
y.floats[:] = [0] * 4
with capture() as launch:
    program.run(x, y, CAPTURED_STREAM)
assert y.floats[:] == [0] * 4
check(launch, 2)
check(lambda: program.run(x, y), 3)
check(launch, 4)
""")


def test_what_cannot_be_captured_is_refused_and_spoils_nothing(call):
    call("""
program, dynamic = Program(CONVOLUTIONS), Program(DYNAMIC)
odd, on_host = Tensor.image(offset=4), Tensor.image()
on_host.on_device = 0
def refuse(program, given, reason):
    with capture():
        error = program.attempt(given, y, CAPTURED_STREAM)
    assert error.startswith("cannot capture") and reason in error, error
refuse(program, x, "first run")
program.run(x, y)
refuse(program, odd, "allocates")
refuse(program, on_host, "host memory")
dynamic.run(x, y)
refuse(dynamic, x, "dynamic shapes")
check(lambda: program.run(x, y), 2)
program.call("AllowTf32", 1, 0)
refuse(program, x, "TF32")
""")


def test_the_callers_graph_keeps_its_memory_and_its_routines(call):
    script = """
allocator = Allocator()
program = Program(CONVOLUTIONS, allocator)
program.run(x, y)
held = set(allocator.live)
with capture() as launch:
    program.run(x, y, CAPTURED_STREAM)
allocator.hooks.lends = True
program.call("SetGpuAllocator", byref(allocator.hooks))
program.call("AllowTf32", 0, 1)
program.run(x, y)
assert held <= allocator.live
say("|")
check(launch, 2)
program.call("Destroy")
assert not allocator.live
"""
    before, launched = call(script, "tf32")
    assert "tf32" in before and "tf32" not in launched


@pytest.mark.parametrize("allocator", ["None", "Allocator()"])
def test_a_program_may_be_destroyed_during_a_capture(call, allocator):
    call(f"""
allocator = {allocator}
garbage, program = Program(CONVOLUTIONS, allocator), Program(CONVOLUTIONS)
garbage.run(x, y)
program.run(x, y)
with capture() as launch:
    garbage.call("Destroy")
    program.run(x, y, CAPTURED_STREAM)
check(launch, 2)
""")


def test_seeds_advance_in_every_kind_of_graph_without_a_wait(call):
    script = """
def split_mix(state):
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ state >> shift) * factor % 2**64
    return state ^ state >> 31
def follow(launch, seed, steps):
    for step in steps:
        launch()
        state = (seed + step * 0x9E3779B97F4A7C15) % 2**64
        assert c_uint64.from_address(y.data).value == split_mix(state), step
    return state
program = Program(SEEDS)
x, y = (Tensor(malloc(8), I64, 0, None, 1) for _ in range(2))
follow(lambda: program.run(x, y), 0, range(1, 5))
program.call("Seed", c_uint64(2**63 + 5))
follow(lambda: program.run(x, y), 2**63 + 5, range(1, 3))
with capture() as launch:
    program.run(x, y, CAPTURED_STREAM)
state = follow(launch, 2**63 + 5, range(3, 6))
say("|")
assert program.call("SeedState") == state
program.call("Seed", c_uint64(7))
with capture():
    assert "cannot capture a new seed" in program.attempt(x, y, CAPTURED_STREAM)
assert program.call("Wait") == 0
follow(launch, 7, range(1, 3))
"""
    events, _ = call(script, "waits")
    assert events.count("replay") == 7 and "wait" not in events


def test_a_wait_is_for_the_programs_gpu_and_leaves_the_callers_current(call):
    call("""
cuda.cudaSetDevice(1)
program = Program(CONVOLUTIONS)
cuda.cudaSetDevice(2)
program.run(x, y)
assert program.call("Wait") == 0 and program.call("Gpu") == 1
cuda.cudaGetDevice(byref(current := c_int32()))
assert current.value == 2
""")


@pytest.mark.skipif(
    not (BUILD / "lib/libgraph_runtime_nccl.so").exists(), reason="no NCCL runtime"
)
def test_a_programs_own_communicator_lets_queued_ops_finish(call):
    call("""
program = Program(REDUCTION)
program.run(x, y)
program.call("Destroy")
assert y.floats[:] == [1] * 4
""")


def test_python_passes_the_allocator_on_and_refuses_another_gpus_tensor(call):
    call(f"""
import numpy, graph_opt
from graph_opt.primitives.abi import CUDA, ManagedTensor
def export(tensor, gpu=0):
    array = numpy.ctypeslib.as_array(tensor.floats).reshape(2, 2, 1, 1)
    capsule = array.__dlpack__(max_version=(1, 0))
    find = ctypes.pythonapi.PyCapsule_GetPointer
    find.restype, find.argtypes = c_void_p, [ctypes.py_object, ctypes.c_char_p]
    managed = ManagedTensor.from_address(find(capsule, b"dltensor_versioned"))
    managed.device_type, managed.device_id = CUDA, gpu
    return [capsule]
module, allocator = graph_opt.Module.parse({CONVOLUTIONS!r}), Allocator()
program = graph_opt.compile(module, "cuda", False)._program
hooks = allocator.hooks.allocate, allocator.hooks.release
program.set_gpu_allocator(*(ctypes.cast(f, c_void_p).value for f in hooks), True)
check(lambda: program.run(export(x), export(y), 0), 2)
assert len(allocator.live) == 1 and allocator.idle
try:
    program.run(export(x, gpu=1), export(y, gpu=1), 0)
except graph_opt.Error as error:
    assert "input 0 is on GPU 1" in str(error)
else:
    assert False
del program
assert not allocator.live
""")


def test_each_call_follows_pytorchs_tf32_flag_though_it_was_recorded():
    script = f"""
import graph_opt, torch
run = graph_opt.compile(graph_opt.Module.parse({CONVOLUTIONS!r}), "cuda", False)
x = torch.ones(2, 2, 1, 1)
for allowed, given in (True, x), (False, x), (True, x), (True, x.numpy()):
    torch.backends.cudnn.allow_tf32 = allowed
    for _ in range(4):
        assert (run(given)[0] == 9).all()
    print("|", flush=True)
"""
    # The stand-in may be linked to an NCCL that is too old for PyTorch.
    nccl = Path(torch.__file__).parents[1].glob("nvidia/nccl/lib/libnccl.so.2")
    parts = run_script(script, "tf32", *nccl)[:-1]
    assert [events.count("tf32") for events in parts] == [8, 0, 8, 0]
    assert [events.count("replay") for events in parts] == [2] * 4


def test_the_old_and_the_new_tf32_flags_are_read_alike():
    script = """
import torch
from torch import backends
from graph_opt.pytorch_runtime.gpu_settings import read_tf32
assert read_tf32() == (False, True)
torch.set_float32_matmul_precision("high")
assert read_tf32() == (True, True)
backends.cudnn.allow_tf32 = backends.cuda.matmul.allow_tf32 = False
assert read_tf32() == (False, False)
backends.cuda.matmul.fp32_precision = "tf32"
assert read_tf32() == (True, False)
backends.cuda.matmul.fp32_precision = backends.cudnn.conv.fp32_precision = "none"
backends.fp32_precision = "tf32"
assert read_tf32() == (True, True)
backends.cudnn.conv.fp32_precision = "ieee"
assert read_tf32() == (True, False)
"""
    succeed(sys.executable, "-c", script)


@pytest.mark.skipif(torch.version.cuda is None, reason="PyTorch has no CUDA")
def test_pytorch_exports_its_allocator_for_cuda_tensors_alone():
    with torch._subclasses.FakeTensorMode():
        on_gpu = torch.empty(1, device="cuda")
    assert all(gpu_settings.find_allocator([torch.ones(1), on_gpu]))
    assert gpu_settings.find_allocator([torch.ones(1)]) == (0, 0)
