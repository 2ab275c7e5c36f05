"""examples/finetune.py, on a small model that the test saves."""

import runpy
import sys

import pytest
import torch
from checkout import ROOT, torchrun
from stock_models import VOCABULARY, gpt2
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

LINES = [" ".join(f"w{n}" for n in range(2, 2 + count)) for count in (3, 9, 5, 30, 2)]


@pytest.fixture
def finetune(tmp_path, monkeypatch):
    words = Tokenizer(models.WordLevel({f"w{n}": n for n in range(VOCABULARY)}, "w0"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="w1")
    torch.manual_seed(0)
    for folder, dropout in ("model", 0.1), ("steady", 0.0):
        for part in tokenizer, gpt2(dropout, n_inner=1024):
            part.save_pretrained(tmp_path / folder)
    monkeypatch.chdir(tmp_path)

    def run(text, checkpoint, flags, processes=1):
        (tmp_path / "text").write_bytes(text)
        usual = f"text --model model --length 12 --lr 0.01 --checkpoint {checkpoint}"
        command = [str(ROOT / "examples/finetune.py"), *f"{usual} {flags}".split()]
        if processes > 1:
            torchrun(processes, *command)
        else:
            monkeypatch.setattr(sys, "argv", command)
            runpy.run_path(command[0], run_name="__main__")
        return torch.load(checkpoint)

    return run


def test_a_stopped_run_goes_on_as_if_it_had_not_been(finetune):
    clean = "\n".join(LINES).encode()
    from_windows = ("\r\n\r\n".join(LINES) + "\r\n").encode("utf-8-sig")
    whole = finetune(clean, "whole.pt", "--steps 12")
    finetune(from_windows, "parts.pt", "--steps 5")
    resumed = finetune(from_windows, "parts.pt", "--steps 12")
    assert resumed["losses"] == whole["losses"]
    assert whole["losses"][-2] < whole["losses"][0] - 0.5
    weights = (run["step"]["model"] for run in (resumed, whole))
    torch.testing.assert_close(*weights, rtol=0, atol=0)

    with pytest.raises(SystemExit, match="is of another run"):
        finetune(clean, "whole.pt", "--steps 20 --batch-size 2")
    with pytest.raises(SystemExit, match="cannot read text as UTF-8"):
        finetune(LINES[0].encode("utf-16"), "other.pt", "")


def test_two_processes_go_on_from_one(finetune):
    text = "\n".join(LINES).encode()
    alone = finetune(text, "alone.pt", "--model steady --steps 8")
    finetune(text, "shared.pt", "--model steady --steps 2")
    shared = finetune(
        text, "shared.pt", "--model steady --steps 8 --shard", processes=2
    )
    assert shared["losses"] == pytest.approx(alone["losses"], rel=1e-5)
