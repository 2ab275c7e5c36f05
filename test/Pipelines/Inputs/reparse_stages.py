"""Parses each dump of --mlir-print-ir-after-all again, and prints its pass's name."""

import re
import subprocess
import sys

heading = r"^// -----// IR Dump After \S+ \(([\w-]+)\).*\n"
_, *parts = re.split(heading, sys.stdin.read(), flags=re.MULTILINE)
names, dumps = parts[::2], parts[1::2]
subprocess.run(
    ["graph-opt", "--split-input-file", "-o", "/dev/null"],
    input="// -----\n".join(dumps),
    text=True,
    check=True,
)
print(*names, sep="\n")
