"""The passes take their files in any editor's form, and refuse what passes a limit."""

import json

import pytest
from pass_files import JSON_KINDS, KINDS, make_step

import graph_opt

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
}


@pytest.mark.parametrize("name", KINDS)
def test_the_form_of_a_file_does_not_matter(name, tmp_path):
    kind = KINDS[name]

    def apply(file, text):
        file.write_bytes(text.encode())
        step = make_step()
        return kind.apply(step, file), str(step)

    clean = apply(tmp_path / "clean", kind.text())
    assert clean[1] != str(make_step())
    for form, change in FORMS.items():
        assert apply(tmp_path / f"größe, {form} 層", change(kind.text())) == clean, form


def test_load_strategies_takes_a_byte_order_mark(tmp_path):
    def load(text):
        (tmp_path / "file").write_bytes(text.encode())
        step = make_step()
        step.load_strategies(tmp_path / "file")
        return str(step)

    text = KINDS["strategies"].text()
    assert load("\ufeff" + text) == load(text) != str(make_step())


@pytest.mark.parametrize("name", JSON_KINDS)
@pytest.mark.parametrize("level", ["[", '{"a":'])
def test_deep_json_is_refused(name, level, tmp_path):
    file = tmp_path / "deep.json"
    file.write_text(level * 200_000)
    with pytest.raises(graph_opt.Error, match=r"deep\.json:1:\d+: .* past the limit"):
        KINDS[name].apply(make_step(), file)


def test_an_error_names_the_strategy_file(tmp_path):
    file = tmp_path / "typo.json"
    file.write_text('{"version": 1, "device": 4}')
    with pytest.raises(
        graph_opt.Error, match=r'typo\.json: error: unknown key "device"'
    ):
        KINDS["strategies"].apply(make_step(), file)


TOO_MANY = 2**20 + 1
DEVICE_ERROR = f"the device count must be from 1 to 1048576, but is {TOO_MANY}"


def test_too_many_devices_are_refused(tmp_path):
    with pytest.raises(graph_opt.Error, match=DEVICE_ERROR):
        make_step().run_passes(f"step-parallel{{devices={TOO_MANY}}}")

    file = tmp_path / "many.json"
    file.write_text(json.dumps({"version": 1, "devices": TOO_MANY}))
    with pytest.raises(graph_opt.Error, match=r"1048576.* but is 1048577"):
        KINDS["strategies"].apply(make_step(), file)

    by_hand = f"""module attributes {{graph.devices = {TOO_MANY}}} {{
      graph.func @main(%x: tensor<f32>) -> tensor<f32> {{
        %y = graph.all_reduce %x groups [[0, 1]] : (tensor<f32>) -> tensor<f32>
        graph.return %y : tensor<f32>
      }} }}"""
    with pytest.raises(graph_opt.Error, match=r"1048576.* but is 1048577"):
        graph_opt.Module.parse(by_hand).run_passes("graph-optimize")


def test_too_many_chunks_in_a_mesh_are_refused():
    step = make_step()
    step.shard(mesh={"dp": 2, "interleaved_parallel": 65})
    with pytest.raises(graph_opt.Error, match="65 chunks, but there can be at most 64"):
        step.run_passes("step-parallel")


def chain(name, op, count, attributes=""):
    """A function that applies `op` to a !t so many times."""
    body = "\n".join(f"%v{i + 1} = " + op.replace("X", f"%v{i}") for i in range(count))
    head = f"graph.func @{name}(%v0: !t) -> !t {attributes}"
    return f"{head} {{\n{body}\ngraph.return %v{count} : !t\n}}\n"


TYPES = "!t = tensor<4xf32>\n"
EXP = "graph.exp X : !t"


def test_opening_micro_batches_stops_at_the_limit():
    def open_calls(count):
        call = "graph.call @cell(X) {graph.micro = 0} : (!t) -> !t"
        cell = chain("cell", EXP, count, "attributes {no_inline}")
        module = graph_opt.Module.parse(TYPES + chain("main", call, count) + cell)
        module.run_passes("begin-end-overlap-inline{require-backward=false}")
        return str(module)

    assert open_calls(100).count("graph.exp") == 100 * 101
    message = r":2:\d+: error: opening micro-batches would copy more than \d+ ops"
    with pytest.raises(graph_opt.Error, match=message):
        open_calls(1500)


def test_a_library_is_inlined_up_to_the_limit(tmp_path):
    library = tmp_path / "library.mlir"
    library.write_text(TYPES + chain("Long", EXP, 5000))
    uses = TYPES + chain("main", 'graph.prim "Long"(X) : (!t) -> !t', 1000)
    module = graph_opt.Module.parse(uses)
    message = r":\d+:\d+: error: expanding .* would copy more than \d+ ops"
    with pytest.raises(graph_opt.Error, match=message):
        module.run_passes(f'expand-composites{{library="{library}" inline}}')
    module.run_passes(f'expand-composites{{library="{library}"}}')
    assert str(module).count("graph.exp") == 5000
