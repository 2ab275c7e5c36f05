"""The Python examples of the guides to PyTorch, which check their own results."""

import re

import pytest
from checkout import ROOT

import graph_opt


@pytest.mark.parametrize("name", ["pytorch.md", "training.md"])
def test_examples(name):
    graph_opt.clear_caches()
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL
    )
    assert examples
    exec(compile("\n".join(examples), name, "exec"), {"__name__": __name__})
