"""Programs whose entry is a Python function, for testing the runtime alone."""

import ctypes

from checkout import BUILD
from runtime_abi import TYPE_NAMES, Program, describe, load_runtime

LIBRARIES = BUILD / "lib"
POINTER, SIZE = ctypes.c_void_p, ctypes.c_int64
ENTRY = ctypes.CFUNCTYPE(None, ctypes.POINTER(POINTER))
KERNEL = ctypes.CFUNCTYPE(None, POINTER, POINTER, SIZE, SIZE)

runtime = load_runtime(LIBRARIES, "cpu")
runtime.graphRtAllocate.restype = POINTER
runtime.graphRtAllocate.argtypes = [SIZE]
runtime.graphRtFree.argtypes = [POINTER]
runtime.graphRtCopy.argtypes = runtime.graphRtRead.argtypes = [POINTER, POINTER, SIZE]
runtime.graphRtLaunch.argtypes = [KERNEL, POINTER, POINTER, SIZE, SIZE]


class Image(ctypes.Structure):
    _fields_ = [
        ("abi_version", SIZE),
        ("create_device", POINTER),
        ("signature", ctypes.c_char_p),
        ("entry", ENTRY),
    ]


def spell_tensors(inputs, outputs):
    return " ".join(
        f"{role}={TYPE_NAMES[tensor.dtype]}:{'x'.join(map(str, tensor.shape))}"
        for role, tensors in [("in", inputs), ("out", outputs)]
        for tensor in tensors
    )


class HandMade(Program):
    def __init__(self, signature, entry, device="cpu", abi_version=1):
        if device == "reference":
            create = runtime.graphReferenceDevice
        else:
            library = ctypes.CDLL(str(LIBRARIES / f"libgraph_runtime_{device}.so"))
            create = library[f"graph{device.title()}Device"]
        self.image = Image(
            abi_version, ctypes.cast(create, POINTER), signature.encode(), ENTRY(entry)
        )
        super().__init__(runtime, ctypes.addressof(self.image))

    def __call__(self, inputs=(), outputs=()):
        self.run(describe(inputs), describe(outputs))

    def get_peak_bytes(self):
        return runtime.graphProgramPeakBytes(self.handle)


def make_call(routine, inputs, outputs, device="cpu", **attributes):
    """A program that is one call of a routine."""
    tensors = spell_tensors(inputs, outputs)
    words = [
        f"{key}={','.join(map(str, value)) if isinstance(value, tuple) else value}"
        for key, value in attributes.items()
    ]
    descriptor = " ".join([routine, tensors, *words]).encode()
    return HandMade(
        f"main {tensors} arena=0",
        lambda buffers: runtime.graphRtCall(descriptor, buffers),
        device,
    )
