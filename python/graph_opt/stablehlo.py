"""Hands StableHLO to --import-stablehlo, in the generic form that it reads."""

import re
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from graph_opt._native import Error, Module

_BYTECODE = b"ML\xefR"
_OWN_SYNTAX = re.compile(r"^\s*(%[^=\n]*=\s*)?(stablehlo|chlo|sdy)\.\w+ ", re.MULTILINE)


def _require_jax(purpose: str) -> None:
    if not find_spec("jax"):
        raise Error(f"{purpose} needs JAX; install graph-opt[jax]")


def print_generically(module: Any) -> str:
    text: str = module.operation.get_asm(
        print_generic_op_form=True, enable_debug_info=True
    )
    return text


def read_with_jax(source: str | bytes) -> Any:
    """A module of jaxlib's, from text or bytecode in any form."""
    _require_jax("StableHLO that is not text in the generic form")
    from jax._src.interpreters.mlir import make_ir_context
    from jaxlib.mlir import ir
    from jaxlib.mlir.dialects import stablehlo

    context = make_ir_context()
    try:
        # The versioned bytecode of jax.export names its producer first.
        if isinstance(source, bytes) and b"StableHLO_v" in source[:32]:
            return stablehlo.deserialize_portable_artifact(context, source)
        return ir.Module.parse(source, context)
    except (ir.MLIRError, ValueError) as error:
        raise Error(f"cannot read the StableHLO: {error}") from None


def import_source(source: str | bytes) -> Module:
    if not isinstance(source, str | bytes):
        raise Error(f"expected text or bytes, not {type(source).__name__}")
    if isinstance(source, bytes) and not source.startswith(_BYTECODE):
        try:
            source = source.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise Error(
                f"the StableHLO is neither bytecode nor UTF-8: {error}"
            ) from None
    if isinstance(source, bytes) or _OWN_SYNTAX.search(source):
        source = print_generically(read_with_jax(source))
    module = Module.parse(source)
    module.run_passes("import-stablehlo")
    return module


def import_function(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Module:
    _require_jax("from_jax")
    import jax

    # Around a jitted function, this keeps the shardings, but not the donations.
    donated: list[int] = []
    if hasattr(function, "trace"):
        infos = function.trace(*arguments).args_info[0]
        donated = [
            number
            for number, tree in enumerate(infos)
            if any(leaf.donated for leaf in jax.tree.leaves(tree))
        ]
    jitted = jax.jit(function, keep_unused=True, donate_argnums=donated)
    return import_source(print_generically(jitted.lower(*arguments).compiler_ir()))
