"""A caller of the C ABI, for scripts that run with the CUDA stand-in preloaded."""

import contextlib
import ctypes
from ctypes import POINTER, byref, c_float, c_int32, c_int64, c_uint64, c_void_p

cuda = ctypes.CDLL(None)
FIRST_STREAM, SECOND_STREAM, CAPTURED_STREAM = map(c_void_p, (0x10, 0x20, 0x30))
F32, I64 = 2, 8


def say(*words):
    print(*words, flush=True)


def malloc(size):
    block = c_void_p()
    assert cuda.cudaMalloc(byref(block), ctypes.c_size_t(size)) == 0
    return block.value


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("element", c_int32),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("on_device", c_int32),
    ]

    @classmethod
    def image(cls, offset=0):
        """A 2x2x1x1 tensor of NaN, `offset` bytes into its block."""
        return cls(malloc(32) + offset, F32, 4, (c_int64 * 4)(2, 2, 1, 1), 1)

    @property
    def floats(self):
        return (c_float * 4).from_address(self.data)


Allocate = ctypes.CFUNCTYPE(c_int32, c_uint64, POINTER(c_void_p))
Release = ctypes.CFUNCTYPE(c_int32, c_void_p)


class Hooks(ctypes.Structure):
    _fields_ = [("allocate", Allocate), ("release", Release), ("lends", c_int32)]


class Allocator:
    """Cuts blocks from one slab, and fills those that come back with NaN."""

    def __init__(self, lends=False):
        self._next, self.sizes, self.live, self.idle = malloc(1 << 20), {}, set(), []
        self.is_full = False
        self.hooks = Hooks(Allocate(self._allocate), Release(self._release), lends)

    def _allocate(self, size, result):
        if self.is_full:
            return 1
        block = next((x for x in self.idle if self.sizes[x] == size), None)
        if block:
            self.idle.remove(block)
        else:
            block, self._next = self._next, self._next + -(-size // 256) * 256
        self.sizes[block], result[0] = size, block
        self.live.add(block)
        return 0

    def _release(self, block):
        say("release")
        self.live.remove(block)
        ctypes.memset(block, 0xFF, self.sizes[block])
        self.idle.append(block)
        return 0


class Program:
    def __init__(self, path, allocator=None):
        self._library = library = ctypes.CDLL(path)
        library.graphImage.restype = library.graphProgramCreate.restype = c_void_p
        library.graphLastError.restype = ctypes.c_char_p
        library.graphProgramSeedState.restype = c_uint64
        image = c_void_p(library.graphImage())
        self._handle = c_void_p(library.graphProgramCreate(image))
        if allocator:
            self.call("SetGpuAllocator", byref(allocator.hooks))

    def call(self, name, *arguments):
        return getattr(self._library, f"graphProgram{name}")(self._handle, *arguments)

    def attempt(self, x, y, stream=FIRST_STREAM):
        """The error, or None."""
        one = c_int64(1)
        if self.call("Run", byref(x), one, byref(y), one, stream):
            return self._library.graphLastError().decode()
        return None

    def run(self, x, y, stream=FIRST_STREAM):
        error = self.attempt(x, y, stream)
        assert error is None, error


@contextlib.contextmanager
def capture():
    """Captures CAPTURED_STREAM. What it gives launches the graph afterwards."""
    graph, executable = c_void_p(), c_void_p()
    cuda.cudaStreamBeginCapture(CAPTURED_STREAM, 1)
    yield lambda: cuda.cudaGraphLaunch(executable, FIRST_STREAM)
    cuda.cudaStreamEndCapture(CAPTURED_STREAM, byref(graph))
    cuda.cudaGraphInstantiate(byref(executable), graph, 0)
