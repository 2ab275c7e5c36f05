"""Usage: DEPTH. Prints a library whose @Fourth applies exp 2**DEPTH times."""

import sys

depth = int(sys.argv[1])
print("!t = tensor<4xf32>")
for level in range(depth + 1):
    name = f"level{level}" if level else "Fourth"
    call = f"graph.call @level{level + 1}"
    body = f"%a = {call}(%x) : (!t) -> !t\n%y = {call}(%a) : (!t) -> !t"
    if level == depth:
        body = "%y = graph.exp %x : !t"
    print(f"graph.func @{name}(%x: !t) -> !t {{\n{body}\ngraph.return %y : !t\n}}")
