"""Measures each pass on graphs of 100,000 and of 1,000,000 ops.

A pass may take as long as parsing its input and printing its output. On the next
larger graph its time may grow 1.3 times as fast as that of parsing, and its memory
1.3 times as fast as the count of ops. Exits with 1 on a miss.
docs/performance.md gives the method. All rows take about 45 minutes.
"""

import argparse
import itertools
import json
import math
import mmap
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from graph_families import TYPES
from scaling_cases import CASES, FOLDER, Case

BUILD = FOLDER.parent / "build"
# Even linear work slows down as it reaches more memory, so parsing is the yardstick.
EXCESS_GROWTH = 1.3
# A small graph may pass between two ticks of the clock, or fit into pages that the
# process already has. Its figures divide others, so they count as one unit.
LEAST_FIGURES = {"parse": 1e-6, "pass": 1e-6, "print": 1e-6, "bytes": mmap.PAGESIZE}

# One run of one pass: a line of time-passes, with its "graph" and nominal "size".
Record = dict[str, Any]


def time_passes(file: Path, passes: list[str], *flags: str) -> Iterator[Record]:
    command = [str(BUILD / "bench" / "time-passes"), *flags, str(file), *passes]
    with subprocess.Popen(command, cwd=FOLDER, stdout=subprocess.PIPE) as tool:
        yield from map(json.loads, tool.stdout or ())
    if tool.returncode:
        raise subprocess.CalledProcessError(tool.returncode, command)


def rewrite(file: Path, *flags: str) -> None:
    unverified = ["--verify-each=false", "--mlir-print-assume-verified"]
    tool = BUILD / "bin" / "graph-opt"
    subprocess.run([tool, file, *flags, *unverified, "-o", file], check=True)


def write_family(case: Case, ops: int, file: Path) -> None:
    file.write_text(TYPES + "\n".join(case.family(ops)))
    if case.preparation:
        rewrite(file, f"--pass-pipeline=builtin.module({case.preparation})")


def write_graph(case: Case, ops: int, file: Path) -> None:
    """About `ops` ops, counted after the preparation and inside regions too."""
    if case.preparation:
        sample = 2000
        write_family(case, sample, file)
        (record,) = time_passes(file, ["graph-unlink"])
        ops = ops * sample // record["ops"]
    write_family(case, ops, file)


def measure(cases: list[Case], options: argparse.Namespace) -> Iterator[Record]:
    sizes, printing = options.ops, "if-slower" if options.quick else "always"
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            files = {size: Path(folder, f"{size}.mlir") for size in sizes}
            for size, file in files.items():
                write_graph(case, size, file)
                if options.bytecode:
                    rewrite(file, "--emit-bytecode")
            name = case.name + (", from bytecode" if options.bytecode else "")
            # The sizes take turns, so that all meet the same load.
            for turn, size in itertools.product(range(options.repeat), sizes):
                flag = f"--print={'never' if turn else printing}"
                for record in time_passes(files[size], case.passes, flag):
                    yield {"graph": name, "size": size, **record}


def show_progress(record: Record, done: float) -> None:
    line = "[{:4.0%}] {pipeline} on {graph}, {size:,} ops: {pass:.2f} s"
    start, end = ("\r\033[K", "") if sys.stderr.isatty() else ("", "\n")
    print(start + line.format(done, **record), end=end, file=sys.stderr, flush=True)


def keep_least(records: Iterable[Record]) -> dict[tuple[str, str], dict[int, Record]]:
    """By pass and graph, then by size. Other work only ever adds to a time."""
    rows: dict[tuple[str, str], dict[int, Record]] = defaultdict(dict)
    for record in records:
        best = rows[record["pipeline"], record["graph"]].setdefault(record["size"], {})
        for key in record.keys() & LEAST_FIGURES:
            least = min(record[key], best.get(key, math.inf))
            best[key] = max(least, LEAST_FIGURES[key])
    return rows


def print_table(records: list[Record], small: int, large: int) -> int:
    """Returns the number of misses, which are in bold."""
    print(
        f"\n| Pass | Graph | Seconds for {small:,} ops | For {large:,} "
        f"| Against parse + print, {small:,} | {large:,} | Time growth "
        "| Growth of parsing | Memory growth | MiB |\n|---|---|" + "--:|" * 8
    )
    misses = 0

    def judge(ratio: float, limit: float, digits: int) -> str:
        nonlocal misses
        misses += ratio > limit
        return f"**{ratio:.{digits}f}**" if ratio > limit else f"{ratio:.{digits}f}"

    def compare_with_text(figures: Record) -> str:
        ratio = figures["pass"] / (figures["parse"] + figures.get("print", 0))
        return ("" if "print" in figures else "< ") + judge(ratio, 1, 2)

    for (pipeline, graph), sizes in sorted(keep_least(records).items()):
        if not {small, large} <= sizes.keys():
            continue
        a, b = sizes[small], sizes[large]
        parsing = b["parse"] / a["parse"]
        memory = b["bytes"] / a["bytes"]
        cells = [
            f"`{pipeline}`",
            graph,
            f"{a['pass']:.3f}",
            f"{b['pass']:.3f}",
            compare_with_text(a),
            compare_with_text(b),
            judge(b["pass"] / a["pass"], EXCESS_GROWTH * parsing, 1),
            f"{parsing:.1f}",
            judge(memory, EXCESS_GROWTH * large / small, 1),
            f"{b['bytes'] / 2**20:,.0f}",
        ]
        print(f"| {' | '.join(cells)} |")
    return misses


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    sizes = [100_000, 1_000_000]
    add("--ops", type=int, nargs="+", default=sizes, help="two or more sizes")
    add("--passes", type=re.compile, default="", help="only those that this matches")
    add("--graphs", type=re.compile, default="", help="only those that this matches")
    add("--repeat", type=int, default=1, help="keep the best of this many runs")
    add("--quick", action="store_true", help="print only if parsing was quicker")
    add("--bytecode", action="store_true", help="read the graphs from bytecode")
    add("--save", type=Path, help="add each run to this file as soon as it ends")
    add("--load", type=Path, nargs="+", help="run nothing, and merge saved runs")
    options = parser.parse_args()
    options.ops = sorted(set(options.ops))
    if len(options.ops) < 2 or options.ops[0] < 100 or options.repeat < 1:
        parser.error("--ops takes two or more sizes from 100, and --repeat starts at 1")
    return options


def run(options: argparse.Namespace) -> list[Record]:
    cases = [
        case._replace(passes=passes)
        for case in CASES
        if options.graphs.search(case.name)
        and (passes := list(filter(options.passes.search, case.passes)))
    ]
    total = options.repeat * sum(options.ops) * sum(len(c.passes) for c in cases)
    records = []
    for record in measure(cases, options):
        records.append(record)
        show_progress(record, sum(r["size"] for r in records) / total)
        if options.save:
            with options.save.open("a") as file:
                print(json.dumps(record), file=file)
    return records


def load(options: argparse.Namespace) -> list[Record]:
    lines = (line for file in options.load for line in file.read_text().splitlines())
    return [
        record
        for record in map(json.loads, lines)
        if options.graphs.search(record["graph"])
        and options.passes.search(record["pipeline"])
    ]


def main() -> int | str:
    options = parse_arguments()
    try:
        records = load(options) if options.load else run(options)
    except (OSError, json.JSONDecodeError, subprocess.CalledProcessError) as error:
        return f"pass_scaling.py: {error}"
    if not set(options.ops) <= {record["size"] for record in records}:
        return "pass_scaling.py: no run fits --ops, --passes and --graphs"
    misses = sum(print_table(records, *two) for two in itertools.pairwise(options.ops))
    print(f"\n{misses} figures miss their target.")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
