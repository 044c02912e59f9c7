"""Runs `mech` and its peers side by side, and prints the table of docs/performance.md. See `benches/run`."""

import math
import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import peer_script
import slvs

ROOT = Path(__file__).resolve().parent.parent
MECH = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "mech"


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0.0

    def __str__(self) -> str:
        unit, size = next(pair for pair in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0.0)) if self.seconds >= pair[1])
        memory = f", {self.megabytes:.0f} MB" if self.megabytes else ""
        return f"{self.seconds / (size or 1e-9):.3g} {unit}{memory}"


def process(*command: str | Path, status: int = 0) -> Cost:
    """The least wall time of a whole process, and its peak memory."""
    # A child of this script would inherit the script's own peak, so a small parent measures it.
    probe = subprocess.run(["/usr/bin/time", "-f", "%M", *command], cwd=ROOT, capture_output=True, text=True, check=False)
    if probe.returncode != status:
        sys.exit(f"{command} ended with {probe.returncode}:\n{probe.stdout}{probe.stderr}")
    times: list[float] = []
    while len(times) < 5 or (sum(times) < 2 and len(times) < 100):
        start = time.perf_counter()
        subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        times.append(time.perf_counter() - start)
    return Cost(min(times), int(probe.stderr.split()[-1]) / 1024)


def stages() -> dict[str, Cost]:
    command = ["cargo", "bench", "--quiet", "--features", "benchmarks", "--bench", "engine"]
    least: dict[str, Cost] = {}
    # A slow spell of the machine can last a whole stage, and would then flatter one side.
    for _ in range(5):
        lines = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
        for name, seconds in map(str.split, lines):
            least[name] = min(least.get(name, Cost(math.inf)), Cost(float(seconds)))
    return least


def pylinkage_position() -> Cost:
    steps, times, leg = 100_000, [], peer_script.linkage()
    for _ in range(20):
        start = time.perf_counter()
        leg.step_fast(steps, math.tau / steps)
        times.append(time.perf_counter() - start)
    return Cost(min(times) / steps)


def solvespace_position() -> Cost:
    """The plate of `triad.mech`, solved from each pose to the next."""
    slvs.clear_sketch()
    plane = slvs.add_base_2d(1)
    fixed = [slvs.add_point_2d(1, u, v, plane) for u, v in ((-10, 0), (80, -10), (100, 80))]
    drawn = ((20, 40), (80, 40), (50, 80))
    plate = [slvs.add_point_2d(2, u, v, plane) for u, v in drawn]
    for i in range(3):
        slvs.distance(2, fixed[i], plate[i], 50, plane)
        slvs.distance(2, plate[i - 1], plate[i], math.dist(drawn[i - 1], drawn[i]), plane)
    steps, start = 5000, time.perf_counter()
    for step in range(steps):
        theta = math.pi / 2 * step / steps
        slvs.set_param_value(fixed[0]["param"][0], 3 * math.cos(theta) - 13)
        slvs.set_param_value(fixed[0]["param"][1], 3 * math.sin(theta))
        if slvs.solve_sketch(2, False)["result"] != slvs.ResultFlag.OKAY:
            sys.exit("SolveSpace did not solve the triad")
    return Cost((time.perf_counter() - start) / steps)


def write_ring(path: Path) -> None:
    """A torus of 10,000 triangles, 80 across its middle and 16 thick."""

    def corner(i: int, j: int) -> tuple[float, float, float]:
        around, across = math.tau * (i % 100) / 100, math.tau * (j % 50) / 50
        radius = 40 + 8 * math.cos(across)
        return radius * math.cos(around), radius * math.sin(around), 8 * math.sin(across)

    halves = (((0, 0), (1, 0), (1, 1)), ((0, 0), (1, 1), (0, 1)))
    faces = [[x for a, b in half for x in corner(i + a, j + b)] for i in range(100) for j in range(50) for half in halves]
    path.write_bytes(bytes(80) + struct.pack("<I", len(faces)) + b"".join(struct.pack("<12x9f2x", *face) for face in faces))


def rings() -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_ring(folder / "ring.stl")
        (folder / "rings.mech").write_bytes((ROOT / "benches/workloads/rings.mech").read_bytes())
        return process(MECH, "check", folder / "rings.mech")


def main() -> None:
    script, stage = process(sys.executable, "benches/peer_script.py"), stages()
    bars, chain = "tests/cases/bench/jansen_bars.mech", "tests/cases/bench/chain.mech"
    thousand = process(MECH, "check", chain, "--set", "n=1000")
    sampler = ("the script", script)
    rows: list[tuple[str, Cost, str, Cost | None]] = [
        ("Jansen's 40 pairs, whole process", process(MECH, "check", bars, status=1), *sampler),
        ("the same with `--format short`", process(MECH, "check", "--format", "short", bars, status=1), *sampler),
        ("the 40 verdicts, in process", stage["verdicts"], "parry", stage["parry"]),
        ("the same with their margins", stage["verdicts_and_margins"], "parry", stage["parry"]),
        ("one position of Jansen's leg", stage["leg_position"], "pylinkage", pylinkage_position()),
        ("one position of a triad", stage["triad_position"], "SolveSpace", solvespace_position()),
        ("Jansen's leg with 11 tolerances", process(MECH, "check", "benches/workloads/jansen_tolerances.mech"), "", None),
        ("the twelve-leg walker", process(MECH, "check", "examples/walker.mech"), "", None),
        ("the double wishbone, two drives", process(MECH, "check", "examples/double_wishbone.mech"), "", None),
        ("two meshes of 10,000 triangles", rings(), "", None),
        ("a chain of 1,000 loops", thousand, "", None),
        ("a chain of 10,000 loops", process(MECH, "check", chain, "--set", "n=10000"), "1,000 loops", thousand),
        ("a live step of `car.mech`, of 1/240 s", stage["car_step"], "", None),
        ("parsing and checking 100,000 lines", stage["lines_100000"], "", None),
        ("the same for 10,000 lines", stage["lines_10000"], "100,000 lines", stage["lines_100000"]),
    ]
    print("| work | mech | against | its cost | ratio |\n| --- | --- | --- | --- | --- |")
    for work, ours, peer, theirs in rows:
        against = f"{peer} | {theirs} | {theirs.seconds / ours.seconds:.3g}" if theirs else "| |"
        print(f"| {work} | {ours} | {against} |")


if __name__ == "__main__":
    main()
