"""Shared fixtures, and settings that must precede the loading of PyTorch."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

# OpenMP threads spin while they wait, which slows the many small steps of these
# tests badly when another process wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# Tests leave the user's cache alone, and so do the commands that they start.
os.environ["GRAPH_CACHE"] = "off"
# By default a fifth of the time would go to scanning the objects of PyTorch.
gc.set_threshold(20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps tests that share costly set-up in one of pytest-xdist's processes."""
    for item in items:
        name = item.path.stem
        item.add_marker(
            pytest.mark.xdist_group("mindspore" if "test_mind" in name else name)
        )


@pytest.fixture(scope="session")
def mindspore_folder(tmp_path_factory):
    """Where MindSpore has exported all the tests' graphs, in two processes."""
    from mindspore_exports import SIDE, run_in_mindspore

    folder = tmp_path_factory.mktemp("mindspore")

    def export(modules):
        run_in_mindspore(SIDE / "export.py", folder, *modules.split(), folder=folder)

    with ThreadPoolExecutor() as pool:
        list(pool.map(export, ["networks", "control losses operators"]))
    return folder


@pytest.fixture
def own_primitives(monkeypatch):
    """Keeps what a test registers from the others, and MindSpore out of it."""
    monkeypatch.setattr("graph_opt.primitives.registry._registered", {})
    monkeypatch.setenv("GRAPH_MINDSPORE_PYTHON", "")
