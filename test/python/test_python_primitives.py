"""Primitives that are written in Python, as compiled programs call them."""

import gc
import math
import subprocess
import threading
import traceback
import weakref

import numpy as np
import pytest
import torch
from checkout import GRAPH_OPT
from op_batch import ELEMENT_NAMES, on_host_targets, tensor_type

import graph_opt
from graph_opt.ir.printer import string_literal

T = "tensor<4xf32>"
in_both_libraries = pytest.mark.parametrize("tensors", ["torch", "numpy"])


def main(*lines, type=T):
    """A module that takes %x and returns %y."""
    body = "\n".join(lines).replace("$", f": ({type}) -> {type}")
    return graph_opt.Module.parse(
        f"graph.func @main(%x: {type}) -> {type} {{\n{body}\ngraph.return %y : {type}}}"
    )


def call(name, attributes="", type=T):
    return main(f'%y = graph.prim "{name}"(%x) attrs {{{attributes}}} $', type=type)


@on_host_targets
@in_both_libraries
def test_runs_between_native_ops(target, tensors):
    @graph_opt.primitive("Scale", required=["by"], infer=lambda x: x, tensors=tensors)
    def scale(x, *, by):
        assert type(x) is (torch.Tensor if tensors == "torch" else np.ndarray)
        return x * by

    module = main(
        f"%a = graph.relu %x : {T}",
        '%b = graph.prim "Scale"(%a) attrs {by = 3.0} $',
        f"%y = graph.add %b, %x : {T}",
    )
    run = graph_opt.compile(module, target)
    x = torch.tensor([-1.0, 0, 1, 2])
    assert run(x)[0].tolist() == run(x.numpy())[0].tolist() == [-1, 0, 4, 8]
    assert "graph.bound" not in str(module)


@in_both_libraries
def test_nothing_is_copied(tensors):
    addresses = []

    @graph_opt.primitive("Where", tensors=tensors, out=True)
    def where(x, *, out):
        addresses.extend(np.asarray(each).ctypes.data for each in (x, *out))
        out[0][:] = 7

    x = torch.ones(4)
    (y,) = graph_opt.compile(call("Where"))(x)
    assert addresses == [x.data_ptr(), y.data_ptr()]
    assert y.tolist() == [7] * 4


@pytest.mark.parametrize("shape", [(), (2, 0), (2, 3)])
def test_every_element_type(shape):
    graph_opt.primitive("Same")(lambda *xs: xs)
    inputs = [(torch.rand(shape) * 3).to(dtype) for dtype in ELEMENT_NAMES]
    types = [tensor_type(shape, dtype) for dtype in ELEMENT_NAMES]
    names, joined = [f"%x{i}" for i in range(len(types))], ", ".join(types)
    module = graph_opt.Module.parse(f"""
        graph.func @main({", ".join(map(": ".join, zip(names, types, strict=True)))})
            -> tuple<{joined}> {{
          %t = graph.make_tuple {", ".join(names)} : tuple<{joined}>
          %r = graph.prim "Same"(%t) : (tuple<{joined}>) -> tuple<{joined}>
          graph.return %r : tuple<{joined}>
        }}""")
    torch.testing.assert_close(graph_opt.compile(module)(*inputs), inputs)


@on_host_targets
@in_both_libraries
def test_shape_inference_gives_dynamic_sizes(target, tensors):
    def infer(x, drop):
        return graph_opt.TensorType((x.shape[0] - drop, 2), x.element)

    graph_opt.primitive("Tail", infer=infer, tensors=tensors)(lambda x, drop: x[drop:])
    rows = "tensor<?x2xf32>"
    module = main(
        '%a = graph.prim "Tail"(%x) attrs {drop = 1} $',
        f"%b = graph.relu %a : {rows}",
        '%y = graph.prim "Tail"(%b) attrs {drop = 2} $',
        type=rows,
    )
    run = graph_opt.compile(module, target)
    for size in (5, 3, 40):
        x = torch.randn(size, 2)
        assert torch.equal(run(x)[0], x[3:].relu())
    with pytest.raises(graph_opt.Error, match="no valid TensorType"):
        run(torch.ones(2, 2))
    graph_opt.primitive("Tail")(lambda x, drop: x[drop:])
    with pytest.raises(graph_opt.Error, match="needs `infer` for a dynamic result"):
        run(x)


def test_names_and_attributes_stay_text():
    name, text = 'a b" in=f32:9 {x} \\ é', "' out=i8: \n\0\"}%s 日本"
    seen = {}
    graph_opt.primitive(name)(lambda x, **values: seen.update(values) or x)
    attributes = f"""{string_literal(text)} = {string_literal(text)}, unit,
        flag = false, int = -3, big = 255 : ui8, real = 2.0, type = bf16,
        inf = 0xFF800000 : f32, list = [1, "a", [2.5]], array = array<i64: 1, 2>,
        flags = array<i1: true>, table = {{a = 1}}, input_names = ["x"],
        dense = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>"""
    module = main(
        f"%y = graph.prim {string_literal(name)}(%x) attrs {{{attributes}}} $"
    )
    graph_opt.compile(module)(torch.ones(4))
    expected = {
        text: text,
        "unit": True,
        "flag": False,
        "int": -3,
        "big": 255,
        "real": 2.0,
        "type": "bf16",
        "inf": -math.inf,
        "list": [1, "a", [2.5]],
        "array": [1, 2],
        "flags": [True],
        "table": {"a": 1},
        "dense": [[1, 2], [3, 4]],
    }
    assert repr(sorted(seen.items())) == repr(sorted(expected.items()))


def test_instances_are_shared_only_by_equal_attributes():
    users = []

    @graph_opt.primitive("Stateful", side_effects=True)
    class Stateful:
        def __init__(self, **attributes):
            pass

        def __call__(self, x):
            users.append(self)
            return x

    forms = ["", 'input_names = ["x"]', "n = 1", "n = 1.0", "n = true", "n = 1", ""]
    lines = [f'graph.prim "Stateful"(%x) attrs {{{form}}} $' for form in forms]
    run = graph_opt.compile(main(*lines[:-1], "%y = " + lines[-1]))
    run(torch.ones(4))
    assert [users.index(each) for each in users] == [0, 0, 2, 3, 4, 2, 0]

    instances = list(map(weakref.ref, users))
    users.clear()
    graph_opt.clear_caches()
    assert not any(instance() for instance in instances)
    run(torch.ones(4))
    assert len(users) == len(forms)


@on_host_targets
def test_effects_keep_their_order_and_pure_calls_merge(target):
    log = []
    graph_opt.primitive("Note", side_effects=True)(lambda x, n: log.append(n))
    graph_opt.primitive("Pure")(lambda x, n: log.append(n) or x)
    note = f'graph.prim "Note"(%s) attrs {{n = %d}} : ({T}) -> ()'
    module = graph_opt.Module.parse(f"""
        graph.func private @cell(%x: {T}) attributes {{no_inline}} {{
          {note % ("%x", 4)}
          graph.return
        }}
        graph.func @main(%x: {T}) -> {T} {{
          %a = graph.prim "Pure"(%x) attrs {{n = 1}} : ({T}) -> {T}
          %b = graph.prim "Pure"(%x) attrs {{n = 1}} : ({T}) -> {T}
          %unused = graph.prim "Pure"(%x) attrs {{n = 9}} : ({T}) -> {T}
          %y = graph.add %a, %b : {T}
          {note % ("%y", 2)}
          {note % ("%x", 3)}
          {note % ("%x", 3)}
          graph.call @cell(%x) : ({T}) -> ()
          graph.call @cell(%x) : ({T}) -> ()
          {note % ("%y", 5)}
          graph.return %y : {T}
        }}""")
    graph_opt.compile(module, target)(torch.ones(4))
    assert log == [1, 2, 3, 3, 4, 4, 5]


@pytest.mark.parametrize(
    ("implementation", "message"),
    [
        (lambda x: None, "returned 0 results, but the op declares 1"),
        (lambda x: (x, x), "returned 2 results"),
        (lambda x: x[:1], "returned tensor<1xf32> as result 0, but the op declares"),
        (lambda x: x.double(), "returned tensor<4xf64>"),
        (lambda x: x.numpy() + 1, "returned numpy.ndarray"),
        (lambda x: 3.0, "returned builtins.float"),
        (lambda x: x.add_(1), "tried to write to operand 0"),
    ],
)
def test_what_comes_back_is_checked(implementation, message):
    graph_opt.primitive("Wrong")(implementation)
    with pytest.raises(graph_opt.Error, match=f'primitive "Wrong" {message}'):
        graph_opt.compile(call("Wrong"))(torch.ones(4))


def test_a_constant_operand_cannot_be_changed():
    graph_opt.primitive("Write")(lambda x: x.add_(1))
    graph_opt.primitive("WriteArray", tensors="numpy")(lambda x: np.add(x, 1, out=x))
    constant = f"%c = graph.constant dense<[1.0, 2.0, 3.0, 4.0]> : {T}"
    for name, message in [("Write", "write to operand"), ("WriteArray", "read-only")]:
        run = graph_opt.compile(main(constant, f'%y = graph.prim "{name}"(%c) $'))
        with pytest.raises((graph_opt.Error, ValueError), match=message):
            run(torch.ones(4))


@pytest.mark.parametrize(
    "write",
    [
        lambda x: x[1:].zero_(),
        lambda x: x.data.mul_(2),
        lambda x: torch.neg(x, out=x),
        lambda x: torch._foreach_add_([x.clone(), x], 1),
    ],
)
def test_a_refused_write_changes_neither_arguments_nor_constants(write):
    constant = f"%c = graph.constant dense<[1.0, 2.0, 3.0, 4.0]> : {T}"
    prim = f'%y = graph.prim "Mix"(%x, %c) : ({T}, {T}) -> {T}'
    graph_opt.primitive("Mix")(lambda x, c: x.clone().add_(c))
    run, x = graph_opt.compile(main(constant, prim)), torch.ones(4)
    for index in 0, 1:
        graph_opt.primitive("Mix")(lambda *operands, i=index: write(operands[i]))
        with pytest.raises(graph_opt.Error, match=f"write to operand {index}"):
            run(x)
    graph_opt.primitive("Mix")(torch.compile(lambda x, c: x + c, backend="graph_opt"))
    assert run(x)[0].tolist() == [2, 3, 4, 5]


def test_unbound_primitives_are_named():
    graph_opt.primitive("Needs", required=["axis"])(lambda x, axis: x)
    shrink = graph_opt.TensorType((2,), "f32")
    graph_opt.primitive("Shrinks", infer=lambda x: shrink)(lambda x: x[:2])
    graph_opt.primitive("Breaks", infer=lambda x: 1 / 0)(lambda x: x)
    for name, cause in [
        ("Nobody", ""),
        ("Needs", "lacks the required attribute 'axis'"),
        ("Shrinks", r"gives \(tensor<2xf32>\), but the op declares \(tensor<4xf32>\)"),
        ("Breaks", "raised ZeroDivisionError"),
    ]:
        pattern = f'(?s){cause}.*primitive "{name}" has no implementation'
        with pytest.raises(graph_opt.Error, match=pattern):
            graph_opt.compile(call(name))
    with pytest.warns(UserWarning, match="'axis'"):
        call("Needs").run_passes("bind-python-prims")


@in_both_libraries
@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
def test_an_exception_arrives_whole_and_leaks_nothing(kind, tensors):
    calls = []

    @graph_opt.primitive("Fails", side_effects=True, tensors=tensors)
    def fails(x):
        calls.append(weakref.ref(x))
        if x[0] < 0:
            raise kind("negative")
        return x

    run = graph_opt.compile(
        main('%a = graph.prim "Fails"(%x) $', '%y = graph.prim "Fails"(%a) $')
    )
    gc.disable()
    try:
        x = -np.ones(4, np.float32)
        try:
            run(x)
        except kind as error:
            text = "".join(traceback.format_exception(error))
        assert 'raise kind("negative")' in text and 'in primitive "Fails"' in text
        assert len(calls) == 1
        held, x = weakref.ref(x), None
        assert held() is None and calls[0]() is None
        assert run(np.ones(4, np.float32))[0].tolist() == [1] * 4
        held, run = weakref.ref(run), None
        assert held() is None
    finally:
        gc.enable()


def keep_views(target, **options):
    """Keeps views of an argument, a constant and a large intermediate value."""
    kept, big = [], "tensor<1048576xf32>"
    convert = options.pop("convert", lambda x: x)

    @graph_opt.primitive("Keep", **options)
    def keep(*operands):
        kept.extend(convert(x[-2:]) for x in operands)
        return operands[1]

    module = main(
        "%c = graph.constant dense<[5.0, 6.0]> : tensor<2xf32>",
        f"%a = graph.add %x, %x : {big}",
        f'%b = graph.prim "Keep"(%x, %a, %c) : ({big}, {big}, tensor<2xf32>) -> {big}',
        f"%y = graph.mul %b, %a : {big}",
        type=big,
    )
    run = graph_opt.compile(module, target)
    for value in (1.0, 3.0):
        assert run(torch.full((2**20,), value))[0][0] == 4 * value**2
    del run
    gc.collect()
    return [view.tolist() for view in kept]


@on_host_targets
def test_a_kept_tensor_keeps_its_values(target):
    assert keep_views(target) == [[1, 1], [2, 2], [5, 6], [3, 3], [6, 6], [5, 6]]


@on_host_targets
def test_a_kept_array_stays_readable(target):
    # Blocks of this size are unmapped when freed, so a dangling read would crash.
    with pytest.warns(RuntimeWarning, match='"Keep" kept an array'):
        kept = keep_views(target, tensors="numpy")
    assert kept[0::3] == [[1, 1], [3, 3]] and kept[2::3] == [[5, 6]] * 2
    assert keep_views(target, convert=torch.Tensor.numpy)[0] == [1, 1]


def test_threads_get_their_own_results_and_exceptions():
    @graph_opt.primitive("Picky")
    def picky(x):
        if x[0] % 2:
            raise ValueError(int(x[0]))
        return x

    run, outcomes = graph_opt.compile(call("Picky")), {}

    def work(first):
        for n in range(first, first + 25):
            try:
                outcomes[n] = int(run(torch.full((4,), float(n)))[0][0])
            except ValueError as error:
                outcomes[n] = -error.args[0]

    threads = [threading.Thread(target=work, args=[25 * i]) for i in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    assert outcomes == {n: -n if n % 2 else n for n in range(100)}


def test_a_primitive_may_run_another_program_but_not_its_own():
    graph_opt.primitive("Inner")(lambda x: x + 1)
    graph_opt.primitive("Outer")(lambda x: callee(x))
    callee, run = (graph_opt.compile(call(name)) for name in ("Inner", "Outer"))
    assert run(torch.ones(4))[0].tolist() == [2] * 4
    callee = run
    with pytest.raises(graph_opt.Error, match="the program that is running it"):
        run(torch.ones(4))


def test_graph_opt_reads_the_written_registry(tmp_path):
    graph_opt.primitive("Twice", side_effects=True)(lambda x: 2 * x)
    graph_opt.write_registry(tmp_path / "registry.json")
    flag = f"--bind-python-prims=registry={tmp_path / 'registry.json'}"
    text = subprocess.check_output(
        [GRAPH_OPT, flag], input=str(call("Twice")), text=True
    )
    assert "side_effects {graph.bound}" in text
    run = graph_opt.compile(graph_opt.Module.parse(text))
    assert run(torch.ones(4))[0].tolist() == [2] * 4


@pytest.mark.parametrize(
    "arguments", [{"name": ""}, {"name": len}, {"required": "axis"}, {"tensors": "jax"}]
)
def test_bad_registrations_are_refused(arguments):
    with pytest.raises(graph_opt.Error, match="must be"):
        graph_opt.primitive(**{"name": "Fine"} | arguments)
