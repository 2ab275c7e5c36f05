"""The lowered IR of release 0.1 is upgraded on reading, and still runs."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from checkout import BUILD, GRAPH_OPT, ROOT, STAND_IN, preloading, succeed
from safetensors.numpy import load_file, save_file

import graph_opt

STORED = ROOT / "test" / "Compatibility" / "0.1" / "lowered"
LLVM = Path("/usr/lib/llvm-22/bin")
each_program = pytest.mark.parametrize(
    "name", ["layers.dnnl", "layers.cudnn", "ranks.dnnl"]
)
RUN_LIBRARY = """
import sys
from pathlib import Path
from runtime_abi import Program, describe, load_runtime
from safetensors.torch import load_file, save_file

runtime = load_runtime(Path(sys.argv[1]), sys.argv[2])
program = Program.load(runtime, Path("program.so").resolve())
inputs = [tensor for _, tensor in sorted(load_file("inputs").items())]
outputs = program.make_outputs("cpu")
program.run(describe(inputs), describe(outputs))
save_file({str(n): tensor for n, tensor in enumerate(outputs)}, "outputs")
"""


@each_program
def test_text_and_bytecode_upgrade_to_one_form_that_opens_again(name):
    today = succeed(GRAPH_OPT, STORED / f"{name}.mlir", "--graph-verify-schedule")
    assert "graph_rt.call " in today and 'graph_rt.call "' not in today
    assert succeed(GRAPH_OPT, STORED / f"{name}.mlirbc") == today
    for flag in "--verify-each", "--mlir-print-op-generic", "--emit-bytecode":
        written = succeed(GRAPH_OPT, flag, input=today.encode(), text=False)
        assert succeed(GRAPH_OPT, input=written, text=False).decode() == today


@each_program
def test_the_runtime_gets_the_descriptors_that_the_release_gave_it(name):
    code = succeed(GRAPH_OPT, STORED / f"{name}.mlirbc", "--graph-lower-to-llvm")
    descriptors = sorted(re.findall(r'"(\w+ (?:in|out)=[^"\\]*)', code))
    assert descriptors == (STORED / f"{name}.descriptors").read_text().splitlines()


@pytest.mark.parametrize(("library", "target"), [("dnnl", "cpu"), ("cudnn", "cuda")])
def test_stored_layers_still_run(library, target, tmp_path):
    if target == "cuda" and not STAND_IN.exists():
        pytest.skip("this build has no CUDA runtime")
    stored = STORED / f"layers.{library}.mlirbc"
    code = succeed(GRAPH_OPT, stored, "--graph-lower-to-llvm")
    code = succeed(LLVM / "mlir-translate", "--mlir-to-llvmir", input=code)
    flags = ["--relocation-model=pic", "--filetype=obj", "-o", "program.o"]
    succeed(LLVM / "llc", *flags, input=code, cwd=tmp_path)
    lib = BUILD / "lib"
    runtimes = [lib / f"libgraph_runtime{end}.so" for end in (f"_{target}", "")]
    flags = ["-shared", "-o", "program.so", "program.o", *runtimes, "-lm"]
    succeed("cc", *flags, cwd=tmp_path)

    rng = np.random.default_rng(0)
    image = (2, 4, 4, 4)
    shapes = [image, (4, 4, 3, 3), (4,), (4, 4)]
    inputs = [rng.normal(size=shape).astype(np.float32) for shape in shapes]
    inputs += [rng.normal(size=image).astype(np.float16) for _ in range(2)]
    save_file({str(n): x for n, x in enumerate(inputs)}, tmp_path / "inputs")
    env = os.environ | {"PYTHONPATH": str(ROOT / "test" / "Cuda" / "bundle")}
    env |= preloading(STAND_IN) if target == "cuda" else {}
    succeed(sys.executable, "-c", RUN_LIBRARY, lib, target, cwd=tmp_path, env=env)

    source = graph_opt.Module.parse((STORED / "layers.mlir").read_text())
    expected = graph_opt.compile(source, "reference", optimize=False)(*inputs)
    actual = load_file(tmp_path / "outputs")
    for n, values in enumerate(expected):
        bound = 10 * np.finfo(values.dtype).eps * np.abs(values).max()
        np.testing.assert_allclose(actual[str(n)], values, rtol=0, atol=bound)
