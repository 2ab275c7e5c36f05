"""Programs with threads, in the child of a fork."""

import sys
import textwrap

import pytest
from checkout import SANITIZED, succeed

pytestmark = pytest.mark.skipif(SANITIZED, reason="a child leaks its parent's threads")

# Each case has a process of its own, so that pytest's is never forked.
PRELUDE = '''
import gc, os, signal, threading
os.environ["OMP_NUM_THREADS"] = "2"
import numpy as np
import graph_opt

STEP = """
!t = tensor<256x256xf32>
graph.func @main(%x: !t, %w: !t) -> (!t, !t) {
  %y = graph.matmul %x, %w : (!t, !t) -> !t
  %dw = graph.matmul %x, %y transpose_a : (!t, !t) -> !t
  %dx = graph.matmul %y, %w transpose_b : (!t, !t) -> !t
  graph.return %dx, %dw : !t, !t
}
"""
ones = np.ones((256, 256), "float32")

def check(run):
    assert all((result == 256**2).all() for result in run(ones, ones))

def in_child(action):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        action()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
'''


def run_script(body):
    succeed(sys.executable, "-c", PRELUDE + textwrap.dedent(body))


@pytest.fixture(autouse=True)
def package_on_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))


@pytest.mark.parametrize("ranks", [1, 2])
def test_parent_and_child_both_go_on(ranks):
    run_script(f"""
        run = graph_opt.compile(graph_opt.Module.parse(STEP), ranks={ranks})
        # The collective is started, so the ranks have their lanes' threads too.
        assert {ranks} == 1 or any("before its wait" in r.reason for r in run.remarks)
        in_child(lambda: check(run))
        check(run)
        in_child(lambda: (check(run), in_child(lambda: check(run)), check(run)))
        in_child(lambda: (globals().pop("run"), gc.collect()))
        check(run)
    """)


def test_child_compiles_after_pytorch_has_used_threads():
    pytest.importorskip("torch")
    run_script("""
        import torch
        torch.ones(2**20).exp()
        in_child(lambda: check(graph_opt.compile(graph_opt.Module.parse(STEP))))
    """)


def test_fork_during_a_run_is_an_error_in_the_child():
    run_script('''
        entered, may_leave = threading.Event(), threading.Event()

        @graph_opt.primitive("Pause")
        def pause(x):
            entered.set()
            may_leave.wait()
            return x + 1

        run = graph_opt.compile(graph_opt.Module.parse("""
            graph.func @main(%x: tensor<f32>) -> tensor<f32> {
              %y = graph.prim "Pause"(%x) : (tensor<f32>) -> tensor<f32>
              graph.return %y : tensor<f32>
            }"""))
        threading.Thread(target=run, args=[np.float32(1)]).start()
        entered.wait()

        def is_refused():
            try:
                run(np.float32(1))
            except graph_opt.Error as error:
                assert "forked during a run" in str(error)
            else:
                raise AssertionError("it ran")

        try:
            in_child(is_refused)
        finally:
            may_leave.set()
    ''')
