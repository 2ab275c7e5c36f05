#!/usr/bin/env python3
"""Runs every part of this bundle, and writes all that they print to one file."""

import argparse
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# The most telling comes first.
PARTS = {
    "check": ["check.py"],
    "group": ["benchmark.py", "group"],
    "resnet": ["benchmark.py", "resnet"],
    "decoder": ["benchmark.py", "decoder"],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--results", type=Path, default=Path("results.txt"))
    options = parser.parse_args()
    failed = []
    with options.results.open("w") as results:

        def show(line: str) -> None:
            for file in (sys.stdout, results):
                print(line, file=file, flush=True)

        # A fault on the device ends a process, so each part has its own.
        for name in options.only:
            show(f"== {name}")
            with subprocess.Popen(
                [sys.executable, "-u", *PARTS[name]],
                cwd=FOLDER,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            ) as part:
                for line in part.stdout or ():
                    show(line.rstrip("\n"))
            if part.returncode:
                failed.append(name)
        show(f"Failed: {', '.join(failed)}" if failed else "All parts passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
