"""For tests that read printed IR line by line."""

import re


def one_op_a_line(module):
    """The text, with the lines of each long op joined again."""
    text = re.sub(r"(?<=\()\n +", "", str(module))
    return re.sub(r"(?<=,)\n +|\n +(?=: |-> )", " ", text)
