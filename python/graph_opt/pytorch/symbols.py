"""Symbolic sizes for tracing, and the conditions on them that a trace relies on."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental import _config
from torch.fx.experimental.symbolic_shapes import (
    TLS,
    DimDynamic,
    ShapeEnv,
    free_unbacked_symbols,
)
from torch.utils._sympy.functions import Max, Mod, PythonMod

from graph_opt.ir.sizes import DynamicSizeError, expression, from_expression, symbol

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
NUMBERS = (int, float, *SYMBOLIC)
_LARGEST = sys.maxsize - 1
_SYMBOL_MODULES = ("torch.fx.experimental.", __name__)
_OPERATOR_MODULES = (
    "torch._decomp",
    "torch._meta_registrations",
    "torch._prims",
    "torch._refs",
    "torch._subclasses",
)


def _is_operator_choosing() -> bool:
    """Whether an operator, and not the model or an assertion, is testing a size."""
    frame, is_from_python = inspect.currentframe(), False
    while frame is not None:
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if name == "expect_true":
            return False
        if module != "torch" and not module.startswith(_SYMBOL_MODULES):
            return not is_from_python or module.startswith(_OPERATOR_MODULES)
        is_from_python |= name == "bool_"
        frame = frame.f_back
    return False


def _answer_for_long_axes(test: Any) -> Any:
    """The outcome of a test that only singles out the sizes 0 and 1, or None."""
    if not isinstance(test, sympy.logic.boolalg.Boolean) or test.has(Mod, PythonMod):
        return None
    answer = test.xreplace({s: symbol(s.name) + 2 for s in test.free_symbols})
    if not answer.free_symbols:
        return answer
    if not test.is_Relational:
        return None
    test = test.reversed if test.lhs.is_Integer else test
    is_size = all(term.as_coeff_Mul()[0] > 0 for term in sympy.Add.make_args(test.lhs))
    answer = test.func(symbol("size") + 2, test.rhs)
    return answer if is_size and not answer.free_symbols else None


def _compares_strides(test: Any) -> bool:
    """PyTorch builds strides, and nothing else, from max(1, size)."""
    return bool(test.is_Relational) and any(1 in m.args for m in test.atoms(Max))


@contextmanager
def _recording_guards() -> Iterator[None]:
    """Whoever suppresses one environment's guards does so for all in the thread."""
    before = getattr(TLS, "suppress_guards", False)
    TLS.suppress_guards = False
    try:
        yield
    finally:
        TLS.suppress_guards = before


class Symbols(ShapeEnv):
    """Its symbols may be 0 or 1, and each stands for a size of the importer's."""

    def __init__(self) -> None:
        super().__init__(
            allow_scalar_outputs=False,
            allow_dynamic_output_shape_ops=True,
            specialize_zero_one=False,
            duck_shape=False,
        )
        self.meanings: dict[Any, Any] = {}
        self._made: dict[int, Any] = {}

    def evaluate_expr(self, orig_expr: Any, *args: Any, **kwargs: Any) -> Any:
        # Operators look for 0 and 1 to choose strides and short cuts. Their general
        # path is right for those sizes too, and the dialect has no strides.
        answer = _answer_for_long_axes(orig_expr)
        if answer is not None and _is_operator_choosing():
            return answer
        if _compares_strides(orig_expr) and _is_operator_choosing():
            with self.suppress_guards():
                return super().evaluate_expr(orig_expr, *args, **kwargs)
        return super().evaluate_expr(orig_expr, *args, **kwargs)

    def stand_in(self, size: int, example: int, least: int = 0) -> Any:
        """What to trace with for a size. Branches go the way that `example` does."""
        if isinstance(size, int):
            return size
        if size not in self._made:
            example = max(example, 2)
            made = self.create_symbol(
                example,
                ConstantSource(f"size{len(self._made)}"),
                DimDynamic.DYNAMIC,
                positive=None,
                do_not_specialize_zero_one=True,
            )
            self.constrain_symbol_range(made, least, _LARGEST)
            self.meanings[made] = expression(size)
            self._made[size] = self.create_symintnode(made, hint=example)
        return self._made[size]

    def settled(self, size: int) -> Any:
        """What tracing has found `size` to equal: a number, another size or itself."""
        return plain(self._made.get(size, size))

    @property
    def conditions(self) -> list[Any]:
        """All that the trace has assumed."""
        tests = [guard.expr for guard in self.guards]
        for assertions in self.deferred_runtime_asserts.values():
            tests += (assertion.expr for assertion in assertions)
        for made in self.meanings:
            bounds = self.var_to_range[made]
            tests += [made >= bounds.lower] if bounds.lower > 0 else []
            tests += [made <= bounds.upper] if bounds.upper < _LARGEST else []
        # The ops themselves check the sizes that depend on data.
        known = (test for test in tests if not free_unbacked_symbols(test))
        return [test.xreplace(self.meanings) for test in known]

    @contextmanager
    def tracing(self, **options: Any) -> Iterator[None]:
        """Inside, new tensors are fake. They may have the sizes made so far."""
        with (
            _recording_guards(),
            _config.patch(backed_size_oblivious=bool(self._made)),  # type: ignore[attr-defined]
            FakeTensorMode(shape_env=self, **options),
        ):
            yield


def plain(number: Any) -> Any:
    """A Python number or a Symbolic in place of PyTorch's symbolic number."""
    if not isinstance(number, SYMBOLIC):
        return number
    expr, owner = number.node.expr, number.node.shape_env
    unbacked = free_unbacked_symbols(expr)
    if isinstance(owner, Symbols):
        expr = expr.xreplace(owner.meanings | {s: symbol(s.name) for s in unbacked})
    elif unbacked:
        raise DynamicSizeError("a shape depends on the values of a tensor")
    return from_expression(expr)


def example_of(size: Any) -> int:
    """A size that depends on data has none, and stands for a long axis."""
    return size if isinstance(size, int) else int(size.node.hint or 2)
