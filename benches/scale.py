"""Times `mech check` on large machines, and prints the second table of docs/performance.md. See `benches/run`."""

import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from compare import MECH, ROOT, Cost, process

CASES = ROOT / "tests/cases/scale"


def check(source: str, status: int, table: str = "") -> Cost:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "machine.mech"
        path.write_text(source)
        path.with_name("path.csv").write_text(table)
        return process(MECH, "check", path, status=status)


def boom(sections: int) -> Cost:
    """Two tolerances to a section. One bound holds by 2%, and the nominal build just meets the other."""
    model = (CASES / "sectioned_boom.mech").read_text().split("assert")[0].replace("1 .. 100", f"1 .. {sections}")
    top = 50 * sections * 3**0.5 / 2
    return check(f"{model}assert P[{sections}].y <= {1.02 * top}\nassert P[{sections}].y <= {top}\n", 1)


def paddles(rows: int) -> Cost:
    """Twenty-five geared bodies to a row, with the long one in the middle."""
    model = (CASES / "geared_arms.mech").read_text().replace(".. 40", f".. {rows}")
    return check(model.replace("i == 23", f"i == {rows // 2 + 1}"), 1)


def snake() -> Cost:
    """Twelve hinges, 1.4 m long. Its tip comes within 156 mm of the table, and is asked to keep 5% of its length more."""
    lines = ["units mm", "body b0 at (0, 0, 0) { box at (0, 0, -20) { size: (4000, 4000, 40) } }"]
    for i in range(1, 13):
        foot = 100 * i + 100
        lines += [
            f"body b{i} {{ capsule((0, 0, {foot}), (0, 0, {foot + 90})) {{ radius: 30 }} }}",
            f"revolute j{i}(b{i - 1}, b{i}) at (0, 0, {foot}) {{ axis: {'xy'[i % 2]} }}",
            f"drive q{i} = angle(j{i}) in -20deg .. 20deg",
        ]
    return check("\n".join([*lines, "assert clearance(b0, b12) >= 226"]), 1)


def cam() -> Cost:
    model = (ROOT / "tests/cases/cams/roller_offset.mech").read_text().split("assert")[0]
    claims = ["pressure_angle(lobe) <= 30deg", "curvature(lobe) <= 1 / 20mm", "clearance(hub, post) >= 10"]
    return check(model + "".join(f"assert {claim}\n" for claim in claims), 0)


def arm_on_table(rows: int) -> Cost:
    """Two joints wave past a post, along straight lines between the rows."""
    times = [10 * row / (rows - 1) for row in range(rows)]
    table = "".join(f"{t},{40 * math.sin(1.3 * t):.4f},{50 + 35 * math.cos(2.1 * t):.4f}\n" for t in times)
    lines = [
        "units mm\ndrive t in 0 s .. 10 s\npin O at (0, 0)\npin E near (300, 0)\npin W near (320, 250)",
        "link upper(O, E) { length: 300, width: 40 }\nlink fore(E, W) { length: 250, width: 30 }",
        "disc post at (350, 480) { radius: 20 }\nassert clearance(fore, post) >= 5",
    ]
    for link, column in ("upper", "shoulder"), ("fore", "elbow"):
        lines.append(f'table {column} {{ file: "path.csv", input: "time", output: "{column}" }}')
        lines.append(f"constrain angle({link}) == {column}(t)")
    return check("\n".join(lines), 0, "time (s),shoulder (deg),elbow (deg)\n" + table)


def sampled_pairs(folder: Path) -> Cost:
    """The sampling alone of the folder's `peer_pairs.py`, on the robot whose meshes `panda.mech` names."""
    model = folder / "panda.mech"
    package = folder / re.findall(r'"([^"]*)/meshes/', model.read_text())[0]
    command: list[str | Path] = [sys.executable, folder / "peer_pairs.py", package / "urdf/panda.urdf", model]
    runs = (subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout for _ in range(3))
    return Cost(min(float(json.loads(run)["seconds"]) for run in runs))


def table_of_pairs(folder: Path, robot: str) -> tuple[str, Cost, str, Cost]:
    """Also makes sure that no pair is undecided, and that FCL finds none of those that never meet in collision."""
    urdf = next(folder.parent.rglob(f"{robot}.urdf")).resolve()
    theirs = json.loads(subprocess.run([sys.executable, folder / "peer_pairs.py", urdf], stdout=subprocess.PIPE, check=True).stdout)
    ours = json.loads(subprocess.run([MECH, "pairs", urdf, "--format", "json"], capture_output=True, check=True).stdout)["pairs"]
    met = {frozenset((pair["a"], pair["b"])) for pair in theirs["pairs"] if pair["share"] > 0}
    assert not [it for it in ours if it["verdict"] == "undecided" or it["verdict"] == "never" and {it["a"], it["b"]} in met]
    return f"`mech pairs` on the {robot.title()}: {len(ours)} pairs", process(MECH, "pairs", urdf, status=0), "FCL at 10,000 poses", Cost(theirs["seconds"])


def large_mesh() -> Cost:
    """A torus of 500,000 triangles, in binary STL."""
    turns = np.arange(500) * math.tau / 500
    ring = 3 + np.cos(turns)
    grid = np.stack([np.outer(np.cos(turns), ring), np.outer(np.sin(turns), ring), np.outer(np.ones(500), np.sin(turns))], axis=-1)
    a, b, c, d = (np.roll(grid, shift, (0, 1)).reshape(-1, 3) for shift in ((0, 0), (1, 0), (1, 1), (0, 1)))
    records = np.zeros(500_000, [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])
    with tempfile.TemporaryDirectory() as name:
        (path := Path(name) / "ring.stl").write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
        return check(f'units m\nmesh ring {{ file: "{path}" }}\nball b {{ radius: 1 }}\nassert clearance(ring, b) >= 0.9', 0)


def main() -> None:
    rows: list[tuple[str, Cost, str, Cost | None]] = []
    for folder in map(Path, sys.argv[1:]):
        ours = process(MECH, "check", folder.resolve() / "panda.mech", status=1)
        rows.append(("the Franka Panda's 28 pairs", ours, "FCL at 10,000 poses", sampled_pairs(folder)))
        rows += [table_of_pairs(folder, robot) for robot in ("panda", "fanuc")]
    rows += [
        ("a boom with 200 tolerances", boom(100), "20 tolerances", boom(10)),
        ("1,000 geared bodies", paddles(40), "100 bodies", paddles(4)),
        ("a mesh of 500,000 triangles and one clearance", large_mesh(), "", None),
        ("a miss of 5% with 12 drives", snake(), "", None),
        ("a cam: pressure angle, curvature and a clearance", cam(), "", None),
        ("an arm on a table of 500 rows", short := arm_on_table(500), "", None),
        ("the same on 5,000 rows", arm_on_table(5000), "500 rows", short),
    ]
    rows += [(f"`{path.name}`", process(MECH, "check", path, status=1), "", None) for path in sorted(CASES.glob("*.mech"))]
    print("| work | mech | against | its cost | ratio |\n| --- | --- | --- | --- | --- |")
    for work, ours, peer, theirs in rows:
        against = f"{peer} | {theirs} | {theirs.seconds / ours.seconds:.3g}" if theirs else "| |"
        print(f"| {work} | {ours} | {against} |")


if __name__ == "__main__":
    main()
