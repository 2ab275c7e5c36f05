"""The Python examples of the guide to PyTorch, which check their own results."""

import re

from checkout import ROOT

import graph_opt

PAGE = ROOT / "docs" / "pytorch.md"


def test_examples():
    graph_opt.clear_caches()
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    assert examples
    exec(compile("\n".join(examples), PAGE.name, "exec"), {"__name__": __name__})
