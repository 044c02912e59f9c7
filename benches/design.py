"""Times `mech solve` against SciPy, and statistics, and prints the third table of docs/performance.md. See `benches/run`."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from compare import MECH, ROOT, Cost, process
from numpy.typing import NDArray
from scipy.optimize import differential_evolution

TASKS = ROOT / "tests/cases/solve"
THETA = np.radians(np.arange(720) / 2)


def worst_transmission(lengths: NDArray[np.float64]) -> float:
    """`swing_and_transmission.mech` as a cost: 720 poses, and a penalty for each requirement that is missed."""
    crank, coupler, rocker = lengths
    pin = crank * np.exp(1j * THETA) - 100
    diagonal = np.abs(pin)
    opening = (coupler**2 + rocker**2 - diagonal**2) / (2 * coupler * rocker)
    if np.abs(opening).max() >= 1:
        return float(1e3 * np.abs(opening).max())
    lean = np.unwrap(np.angle(pin)) - np.arccos((diagonal**2 + rocker**2 - coupler**2) / (2 * diagonal * rocker))
    transmission, swing = np.degrees(np.arccos(np.abs(opening).max())), np.degrees(np.ptp(lean))
    return float(100 * (max(abs(swing - 60) - 0.5, 0) + max(30 - transmission, 0)) - transmission)


def evolution() -> tuple[Cost, float]:
    start = time.perf_counter()
    found = differential_evolution(worst_transmission, [(20, 45), (40, 140), (30, 120)], seed=1, tol=1e-4)
    return Cost(time.perf_counter() - start), float(np.radians(-found.fun))


def statistics() -> Cost:
    names = {"a": 10, "b": 35, "c": 30, "ox": 0, "oy": 0, "qx": 40, "qy": 0, "u": 20, "v": 12, "floor": 0}
    lines = [
        "units mm",
        *(f"param {name} = {value}mm +- 0.1mm" for name, value in names.items()),
        "pin O at (ox, oy)\npin Q at (qx, qy)\npin A near (10, 0)\npin B near (35, 30)",
        "link crank(O, A) { length: a }\nlink coupler(A, B) { length: b, point P at (u, v) }\nlink rocker(Q, B) { length: c }",
        "drive theta = angle(crank) in 0deg .. 360deg",
        "report scatter = sigma(highest(coupler.P.y - floor))\nreport swing = mean(spread(angle(rocker)))",
    ]
    with tempfile.TemporaryDirectory() as name:
        (path := Path(name) / "four_bar.mech").write_text("\n".join(lines))
        return process(MECH, "check", path, status=0)


def main() -> None:
    print("| work | mech | its objective | the best known |\n| --- | --- | --- | --- |")
    for path in sorted(TASKS.glob("*.mech")):
        run = subprocess.run([MECH, "solve", path, "--format", "json"], capture_output=True, check=False)
        objective, best = json.loads(run.stdout)["objective"], path.read_text().split("// best: ")[1].split()[0]
        print(f"| `{path.name}` | {process(MECH, 'solve', path, status=run.returncode)} | {f'{objective:.6g}' if objective else 'none'} | {best} |")
    print(f"| statistics of a four-bar with ten tolerances | {statistics()} | | |")
    print("\nSciPy on `swing_and_transmission.mech`: {}, for {:.6g}".format(*evolution()))


if __name__ == "__main__":
    main()
