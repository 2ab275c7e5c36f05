"""Runs the kernel `main` of the PTX on stdin, and prints its output.

Usage: run_ptx.py STAND_IN THREADS INPUT_WORDS OUTPUT_WORDS

The kernel takes an input of 32-bit words that count from 0, an output, and the
number of threads.
"""

import ctypes
import re
import sys
from ctypes import addressof, byref, c_int64, c_size_t, c_uint32, c_void_p


class Dim3(ctypes.Structure):
    _fields_ = [("x", c_uint32), ("y", c_uint32), ("z", c_uint32)]


def run(stand_in, ptx, threads, input_words, output_words):
    cuda, library, kernel = ctypes.CDLL(stand_in), c_void_p(), c_void_p()
    no_options = None, None, 0
    status = cuda.cudaLibraryLoadData(
        byref(library), ptx.encode(), *no_options, *no_options
    )
    assert status == 0
    assert cuda.cudaLibraryGetKernel(byref(kernel), library, b"main") == 0

    given, made, count = c_void_p(), c_void_p(), c_int64(threads)
    cuda.cudaMalloc(byref(given), c_size_t(4 * input_words))
    cuda.cudaMalloc(byref(made), c_size_t(4 * output_words))
    (c_uint32 * input_words).from_address(given.value)[:] = range(input_words)
    arguments = (c_void_p * 3)(*map(addressof, (given, made, count)))
    declared = re.search(r"\.(?:max|req)ntid (\d+)", ptx)
    size = int(declared[1]) if declared else 256
    grid, block = Dim3(-(-threads // size), 1, 1), Dim3(size, 1, 1)
    assert cuda.cudaLaunchKernel(kernel, grid, block, arguments, c_size_t(0), None) == 0
    return (c_uint32 * output_words).from_address(made.value)[:]


if __name__ == "__main__":
    print("output:", *run(sys.argv[1], sys.stdin.read(), *map(int, sys.argv[2:])))
