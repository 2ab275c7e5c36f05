"""Collectives inside torch.compile, between two gloo processes on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

# The targets of each case's graphs.
CASES = {
    "in_place": ["cpu"],
    "functional": ["cpu"],
    "rooted": ["cpu"],
    "coalesced": ["cpu"],
    "overlapped": ["cpu"],
    "uneven": ["cpu"],
    "other_types": ["cpu"],
    "read_by_one_rank": ["cpu"],
    "largest": ["cpu"],
    "recomputed": ["cpu"],
    "async_op": ["cpu"],
    "other_sizes": ["cpu"],
    "dtensor": ["cpu"],
    "tensor_parallel": ["cpu"],
    "functional_sizes": ["cpu"],
    "fused": ["cpu"],
    "wait_in_a_later_graph": ["cpu", "eager"],
    "point_to_point": ["cpu", "eager"],
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    script = Path(__file__).with_name("collective_cases.py")
    ranks = []
    try:
        for rank in "01":
            with (folder / rank).open("w") as output:
                command = [sys.executable, script, rank, folder / "store"]
                environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
                ranks.append(subprocess.Popen(command, stdout=output, env=environment))
        assert [rank.wait(600) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    texts = ((folder / rank).read_text().splitlines() for rank in "01")
    return [{name: rest for name, *rest in map(json.loads, text)} for text in texts]


@pytest.mark.parametrize("name", CASES)
def test_each_rank_matches_eager_mode(reports, name):
    for report in reports:
        targets, difference, *_ = report[name]
        assert not difference
        assert targets == CASES[name]


def test_a_compiled_rank_meets_an_eager_one(reports):
    assert [x["one_rank_is_eager"][:2] for x in reports] == [[["cpu"], ""], [[], ""]]


@pytest.mark.parametrize("name", ["in_place", "dtensor", "tensor_parallel"])
def test_collectives_become_our_ops(reports, name):
    assert reports[0][name][2] == []


def test_they_are_overlapped_and_on_request_fused(reports):
    assert "overlap-collectives" in reports[0]["tensor_parallel"][3]
    assert "fuse-collectives" not in reports[0]["one_rank_is_eager"][3]
    assert "fuse-collectives" in reports[0]["fused"][3]
