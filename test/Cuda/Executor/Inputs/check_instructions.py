"""Runs each line `INSTRUCTIONS => VALUE` of stdin on a warp, and checks lane 5.

Usage: check_instructions.py STAND_IN

The instructions leave their result in %h, %r or %d, whichever they name last as
a first operand. %a, %p and %q are for steps on the way.
"""

import re
import sys

from run_ptx import run

KERNEL = """.version 8.0 .target sm_90 .address_size 64
.const .align 2 .b8 table[4] = {1, 2, 3, 250};
.func (.param .b32 twice) double(.param .b32 x) {
  .reg .b32 %a;
  ld.param.b32 %a, [x]; add.s32 %a, %a, %a; st.param.b32 [twice], %a; ret;
}
.entry main(.param .u64 input, .param .u64 output, .param .u64 count) .reqntid 32 {
  .reg .b16 %h; .reg .b32 %r, %a, %lane; .reg .b64 %d, %to; .reg .pred %p, %q;
  .local .align 8 .b8 stack[8];
  ld.param.b64 %to, [output];
  mov.u32 %lane, %laneid;
  BODY;
  setp.eq.b32 %p, %lane, 5;
  @%p st.global.b64 [%to], %d;
}"""
WIDEN = {"h": "; cvt.u64.u16 %d, %h", "r": "; cvt.u64.u32 %d, %r", "d": ""}

cases = [line.split("=>") for line in sys.stdin if "=>" in line]
wrong = 0
for body, expected in cases:
    result = re.findall(r"(?:^|;)\s*\S+ \{?%([hrd])\b", body)[-1]
    low, high = run(sys.argv[1], KERNEL.replace("BODY", body + WIDEN[result]), 32, 1, 2)
    if (found := high << 32 | low) != int(expected, 0):
        print(f"{body}gives {found:#x}, not {expected.strip()}")
        wrong += 1
sys.exit(wrong > 0 or not cases)
