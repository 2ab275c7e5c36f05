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
        targets, difference = report[name]
        assert not difference
        assert targets == CASES[name]
