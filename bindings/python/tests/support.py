"""Mechanisms whose answers are known in closed form."""

import subprocess
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples"
COMMAND = Path(sysconfig.get_path("scripts")) / "mech"

ARM = """units mm
param reach = 20 { range: 10 .. 60 }
pin O at (0, 0)
pin A near (20, 0)
link arm(O, A) { length: reach, width: 4 }
drive theta = angle(arm) in 0deg .. 30deg
assert A.y <= 25
report height = A.y
maximize(highest(A.x))
"""
TYPO = ARM.replace("length: reach", "length: raech")

# The tip of the arm, which is round and 2 mm in radius, passes `near_post` at 3 mm and runs through `in_way`.
POSTS = """units mm
pin O at (0, 0)
pin A near (20, 0)
link arm(O, A) { length: 20, width: 4, ends: round }
body near_post at (0, 26) { disc { radius: 1 } }
body in_way at (-20, 0) { disc { radius: 1 } }
drive theta = angle(arm) in 0deg .. 360deg
"""

DRUM = """shaft drum { inertia: 2 kg*m^2 }
torque push(drum) { value: 4 N*m }
simulate run { duration: 3 s }
"""


def mech(*arguments, **options):
    return subprocess.run([COMMAND, *arguments], capture_output=True, encoding="utf-8", check=False, **options)
