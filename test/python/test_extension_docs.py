"""The pages on adding ops: excerpts match their files, and whole examples run."""

import re

import pytest
from checkout import ROOT

BLOCK = re.compile(r"(?:<!-- from (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", ["adding-an-op.md", "extending.md"])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = BLOCK.findall((ROOT / "docs" / page).read_text())
    assert len(blocks) > 3
    names = {}
    for source, language, text in blocks:
        if source:
            assert "".join(text.split()) in "".join((ROOT / source).read_text().split())
        else:
            assert language == "python"
            exec(compile(text, page, "exec"), names)
