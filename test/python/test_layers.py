"""scripts/check_layers.py passes the checkout, and fails on made-up trees."""

import subprocess
import sys

import pytest
from checkout import ROOT

SOUND = {
    "lib/Low/CMakeLists.txt": "graph_layer(Low SOURCES Low.cpp)",
    "lib/Low/Private.h": "",
    "lib/Low/Low.cpp": '#include "Private.h"',
    "include/graph/Low/Low.h": "",
    "lib/High/CMakeLists.txt": "graph_layer(High USES Low SOURCES High.cpp)",
    "lib/High/High.cpp": '#include "graph/Low/Low.h"',
    "include/graph/High/High.h": "",
    "runtime/include/graph_runtime.h": "",
    "runtime/core/Device.h": '#include "graph_runtime.h"',
    "runtime/core/Program.h": '#include "core/Device.h"',
    "runtime/ranks/Link.h": '#include "core/Device.h"',
    "runtime/cpu/Routines.h": '#include "ranks/Link.h"',
    "python/graph_opt/__init__.py": "from graph_opt.compiled import compile",
    "python/graph_opt/compiled.py": "import numpy\nfrom graph_opt.ir import sizes",
    "python/graph_opt/ir/__init__.py": "",
    "python/graph_opt/ir/sizes.py": "from .spans import Span",
    "python/graph_opt/ir/spans.py": "",
    "python/graph_opt/pytorch/step.py": "import graph_opt.compiled",
}
CHECK = [sys.executable, ROOT / "scripts/check_layers.py"]


def check(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    done = subprocess.run([*CHECK, root], capture_output=True, text=True)
    assert done.returncode == bool(done.stderr)
    return done.stderr


def test_sound_trees_pass(tmp_path):
    assert check(tmp_path, SOUND) == check(ROOT, {}) == ""


@pytest.mark.parametrize(
    ("file", "text", "fault"),
    [
        ("lib/Low/Low.cpp", '#include "graph/High/High.h"', "Low does not use High"),
        ("include/graph/Low/Low.h", '#include "graph/High/High.h"', "does not use"),
        ("lib/High/High.cpp", '#include "../Low/Private.h"', "is private to Low"),
        ("lib/Stray/Stray.cpp", "", "lib/Stray/Stray.cpp: is in no layer"),
        ("runtime/core/Program.h", '#include "ranks/Link.h"', "ranks is not below"),
        ("runtime/core/Program.h", '#include "../ranks/Link.h"', "ranks is not below"),
        ("runtime/mpi/Job.h", '#include "cpu/Routines.h"', "cpu is not below mpi"),
        ("runtime/core/Device.h", '#include "core/Program.h"', "is in a cycle"),
        ("runtime/stray/Stray.h", "", "runtime/stray/Stray.h: is in no layer"),
        (
            "python/graph_opt/ir/new.py",
            "def late():\n    from graph_opt.pytorch import step",
            "graph_opt.ir.new: cannot use pytorch.step: pytorch is not below ir",
        ),
        ("python/graph_opt/ir/new.py", "from .. import compiled", "not below ir"),
        ("python/graph_opt/ir/new.py", "from graph_opt import Error", "not below ir"),
        ("python/graph_opt/pytorch/aten/new.py", "from ..step import x", "not below"),
        ("python/graph_opt/mindspore/new.py", "import graph_opt.pytorch.step", "below"),
        ("python/graph_opt/ir/spans.py", "from . import sizes", "is in a cycle"),
        ("python/graph_opt/stray.py", "", "graph_opt.stray: is in no layer"),
    ],
)
def test_one_fault_is_reported(tmp_path, file, text, fault):
    (reported,) = check(tmp_path, SOUND | {file: text}).splitlines()
    assert fault in reported
