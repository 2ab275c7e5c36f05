"""Says why a model could not be traced."""

import traceback

from torch._subclasses.fake_tensor import (
    DataDependentOutputException,
    DynamicOutputShapeException,
)
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

_LIBRARIES = ("torch", "graph_opt")


def _find_line(error: Exception) -> str:
    """The innermost line of the model's own code."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES:
            return f" at {frame.f_code.co_filename}:{line}"
    return ""


def explain_failure(error: Exception) -> str:
    remedy = f"{_find_line(error)}; torch.compile(backend='graph_opt') can run that"
    if isinstance(error, DataDependentOutputException):
        return f"{error.func} reads the value of a tensor into Python{remedy}"
    if isinstance(error, GuardOnDataDependentSymNode):
        return f"it branches on a size that depends on the values of a tensor{remedy}"
    if isinstance(error, DynamicOutputShapeException):
        return f"the shape of {error.func} depends on the values of a tensor{remedy}"
    if str(error).startswith("Guard failed"):
        return f"it was exported for other shapes than the batch has ({error})"
    return f"{type(error).__name__}: {error}"
