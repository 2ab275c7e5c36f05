"""The lowered IR of release 0.1 is upgraded on reading, and still runs."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from checkout import BUILD, GRAPH_OPT, ROOT, STAND_IN, preloading, succeed

import graph_opt

STORED = ROOT / "test" / "Compatibility" / "0.1" / "lowered"
LLVM = Path("/usr/lib/llvm-22/bin")
each_program = pytest.mark.parametrize(
    "name", ["layers.dnnl", "layers.cudnn", "ranks.dnnl"]
)
# Runs a program on the files that it is given, one for each tensor.
DRIVER = r"""
#include "graph_runtime.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

const GraphImage *graphImage(void);

int main(int argc, char **argv) {
  GraphProgram *program = graphProgramCreate(graphImage());
  if (!program)
    return puts(graphLastError()), 1;
  int inputs = graphProgramNumInputs(program), count = argc - 1;
  GraphTensor tensors[count];
  for (int n = 0; n < count; ++n) {
    int file = open(argv[n + 1], O_RDWR);
    void *data = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE,
                      MAP_SHARED, file, 0);
    tensors[n] = (GraphTensor){data, n < inputs
        ? graphProgramInputType(program, n)
        : graphProgramOutputType(program, n - inputs)};
  }
  if (graphProgramRun(program, tensors, inputs, tensors + inputs, count - inputs, 0))
    return puts(graphLastError()), 1;
  graphProgramDestroy(program);
}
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
    flags = [f"-I{ROOT / 'runtime' / 'include'}", f"-Wl,-rpath,{lib}", "-o", "program"]
    files = ["program.o", *runtimes, "-lm", "-xc", "-"]
    succeed("cc", *flags, *files, input=DRIVER, cwd=tmp_path)

    rng = np.random.default_rng(0)
    image = (2, 4, 4, 4)
    shapes = [image, (4, 4, 3, 3), (4,), (4, 4)]
    inputs = [rng.normal(size=shape).astype(np.float32) for shape in shapes]
    inputs += [rng.normal(size=image).astype(np.float16) for _ in range(2)]
    source = graph_opt.Module.parse((STORED / "layers.mlir").read_text())
    expected = graph_opt.compile(source, "reference", optimize=False)(*inputs)

    tensors = [*inputs, *(np.full_like(values, np.nan) for values in expected)]
    files = [tmp_path / str(n) for n in range(len(tensors))]
    for tensor, file in zip(tensors, files, strict=True):
        tensor.tofile(file)
    env = os.environ | (preloading(STAND_IN) if target == "cuda" else {})
    succeed(tmp_path / "program", *files, env=env)
    for values, file in zip(expected, files[len(inputs) :], strict=True):
        actual = np.fromfile(file, values.dtype).reshape(values.shape)
        bound = 10 * np.finfo(values.dtype).eps * np.abs(values).max()
        np.testing.assert_allclose(actual, values, rtol=0, atol=bound)
