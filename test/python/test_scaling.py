"""What the passes promise on large graphs, as far as no clock is needed to see it."""

import json
import sys

import pytest
from checkout import BUILD, GRAPH_OPT, ROOT, attempt

sys.path.append(str(ROOT / "bench"))

import graph_families
import pass_scaling
from scaling_cases import CASES, FOLDER, Case

TIME_PASSES = BUILD / "bench" / "time-passes"


def run(*command):
    return attempt(*command, cwd=FOLDER)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_no_pass_recurses_on_depth(case, tmp_path):
    """MLIR needs over 96 KiB on any module, which leaves about 10 bytes an op."""
    file = tmp_path / "deep.mlir"
    pass_scaling.write_family(case, 6000, file)
    limited = 'ulimit -s 160 && exec env -i "$@"'
    done = run(
        "sh", "-c", limited, "sh", TIME_PASSES, "--print=never", file, *case.passes
    )
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) == len(case.passes)


def siblings(ops):
    """Functions that do not call each other, so that all can be rewritten at once."""
    for i in range(ops // 100):
        for family in graph_families.residual_chain, graph_families.sliced_concats:
            for line in "\n".join(family(48)).splitlines():
                if i == 0 or not line.startswith("!"):
                    yield line.replace("@main", f"@{family.__name__}{i}")


def test_threads_change_neither_the_output_nor_the_remarks(tmp_path):
    file = tmp_path / "siblings.mlir"
    pass_scaling.write_family(Case(siblings, []), 2000, file)
    passes = ["merge-concat-slice", "graph-fuse-batch-norm", "graph-channels-last"]
    flags = [f"--{name}" for name in [*passes, "convert-graph-to-cudnn"]]
    outcomes = []
    for threads in [], ["--mlir-disable-threading"]:
        log = tmp_path / "remarks.yaml"
        logging = ["--remark-format=yaml", f"--remarks-output-file={log}"]
        done = run(GRAPH_OPT, file, *flags, "--remarks-filter=.*", *logging, *threads)
        assert done.returncode == 0, done.stderr
        outcomes.append((done.stdout, log.read_text()))
    assert outcomes[0] == outcomes[1]
    assert all(name in outcomes[0][1] for name in passes)


def test_the_benchmark_saves_and_merges_runs(tmp_path):
    saved, made_up = tmp_path / "saved.jsonl", tmp_path / "made_up.jsonl"
    command = [sys.executable, "pass_scaling.py", "--ops", "100", "1000"]
    run(*command, "--passes=merge-concat", f"--save={saved}")
    small, large = map(json.loads, saved.read_text().splitlines())
    assert 8 < large["ops"] / small["ops"] < 12

    def merge(*figures):
        lines = (
            {**record, "parse": parse, "print": 50, "bytes": 1, "pass": seconds}
            for record, parse, seconds in figures
        )
        made_up.write_text("\n".join(map(json.dumps, lines)))
        return run(*command, "--load", made_up)

    missed = merge((small, 5, 1), (large, 40, 11))
    assert missed.returncode == 1
    assert "**11.0**" in missed.stdout
    met = merge((small, 5, 1), (large, 60, 16), (large, 60, 15))
    assert met.returncode == 0
    assert "| 15.0 |" in met.stdout


def test_a_graph_that_took_no_time_and_no_new_memory_has_its_row(capsys):
    figures = {"pipeline": "cse", "graph": "chain", "parse": 0, "pass": 0, "bytes": 0}
    records = [figures | {"size": size} for size in (100, 1000)]
    assert pass_scaling.print_table(records, 100, 1000) == 0
    assert "| `cse` | chain |" in capsys.readouterr().out


def test_runs_from_bytecode_have_the_same_ops_and_rows_of_their_own(tmp_path):
    saved = tmp_path / "saved.jsonl"
    command = [sys.executable, "pass_scaling.py", "--ops", "100", "1000"]
    for flags in [], ["--bytecode"]:
        run(*command, "--passes=link-custom-op", f"--save={saved}", *flags)
    ops = [json.loads(line)["ops"] for line in saved.read_text().splitlines()]
    assert ops[:2] == ops[2:]
    table = run(*command, "--load", saved).stdout
    assert "| dynamic_chain |" in table
    assert "| dynamic_chain, from bytecode |" in table
