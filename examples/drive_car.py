"""Drives car.mech through its gears: python3 examples/drive_car.py [PATH_TO_MECH]"""

import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

command = [*(sys.argv[1:] or ["mech"]), "run", str(Path(__file__).with_name("car.mech"))]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mech:

    def ask(**request: object) -> dict[str, Any]:
        assert mech.stdin and mech.stdout
        print(json.dumps(request), file=mech.stdin, flush=True)
        answer: dict[str, Any] = json.loads(mech.stdout.readline())
        return sys.exit(answer["error"]) if "error" in answer else answer

    for gear in 1, 2, 3:
        for name, value in ("engine.value", 0), ("plates.command", 0), ("box.gear", gear):
            ask(op="set", name=name, value=value)
        ask(op="step", dt=0.2)
        ask(op="set", name="engine.value", value=140, ramp=0.3)
        ask(op="set", name="plates.command", value=1, ramp=0.6)
        ask(op="step", dt=1)
        while (state := ask(op="state", read=["0.3 m * speed(cage)"]))["speeds"]["crank"] < 3500 * math.tau / 60:
            ask(op="step", dt=1 / 60)
        print(f"gear {gear}: {3.6 * state['values'][0]:.0f} km/h at {state['time']:.1f} s")
