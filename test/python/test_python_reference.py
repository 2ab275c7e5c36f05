"""The stub file and the manual name all that the package has."""

import ast
import dataclasses
import inspect
import re
from pathlib import Path

from checkout import ROOT

import graph_opt
from graph_opt import _native, report

MANUAL = (ROOT / "docs" / "python.md").read_text()
STUBS = ast.parse(Path(graph_opt.__file__).with_name("_native.pyi").read_text())
SET_BY_IMPORTERS = {"weights", "weight_names", "updated_weights", "fallbacks"}


def public(names):
    return {name for name in names if not name.startswith("_")}


def declarations(scope):
    return {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
        for node in scope.body
        if isinstance(node, ast.AnnAssign | ast.ClassDef | ast.FunctionDef)
    }


def parameters(function):
    """The names, whether each is keyword-only, and the number of defaults."""
    listed = function.args
    defaults = len(listed.defaults) + sum(map(bool, listed.kw_defaults))
    names = ([x.arg for x in each] for each in (listed.args, listed.kwonlyargs))
    return *names, defaults


def parse_signature(function):
    if inspect.isfunction(function):
        return ast.parse(inspect.getsource(function)).body[0]
    text = re.sub(
        r"\\=?\d+|ndarray\[[^]]*\]", "object", function.__nb_signature__[0][0]
    )
    return ast.parse(f"{text}: ...").body[0]


def check_scope(stub, actual):
    declared = declarations(stub)
    assert public(declared) - SET_BY_IMPORTERS == public(vars(actual))
    for name, node in declared.items():
        if isinstance(node, ast.ClassDef):
            check_scope(node, getattr(actual, name))
        elif isinstance(node, ast.FunctionDef):
            member = vars(actual)[name]
            is_property = "property" in map(ast.unparse, node.decorator_list)
            assert isinstance(member, property) == is_property, name
            if not is_property:
                ours, theirs = map(parameters, (node, parse_signature(member)))
                if inspect.isfunction(member):
                    theirs[0][0] = "self"
                assert ours == theirs, name


def test_the_stubs_match_the_native_module():
    check_scope(STUBS, _native)


def test_the_manual_has_every_public_name():
    names = {*graph_opt.__all__, *SET_BY_IMPORTERS}
    for kind in graph_opt.Module, graph_opt.CompiledModule, _native.Traffic:
        names |= public(vars(kind))
    for kind in report.Report, report.Graph, report.Fallback, report.Remark:
        names |= {field.name for field in dataclasses.fields(kind)}
    functions = [getattr(graph_opt, name) for name in graph_opt.__all__]
    for function in filter(inspect.isfunction, [*functions, graph_opt.Module.shard]):
        names |= set(inspect.signature(function).parameters)
    section = MANUAL.partition("\n## API\n")[2].partition("\n## ")[0]
    written = re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", section)))
    assert names <= set(written)
