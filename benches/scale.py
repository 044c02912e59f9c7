"""Times `mech check` on large machines, and prints the second table of docs/performance.md. See `benches/run`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import MECH, ROOT, Cost, process

CASES = ROOT / "tests/cases/scale"


def check(source: str, status: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "machine.mech"
        path.write_text(source)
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


def sampled_pairs(folder: Path) -> Cost:
    """The sampling alone of the folder's `peer_pairs.py`, on the robot whose meshes `panda.mech` names."""
    model = folder / "panda.mech"
    package = folder / re.findall(r'"([^"]*)/meshes/', model.read_text())[0]
    command = [sys.executable, folder / "peer_pairs.py", package / "urdf/panda.urdf", model]
    runs = (subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout for _ in range(3))
    return Cost(min(float(json.loads(run)["seconds"]) for run in runs))


def main() -> None:
    rows: list[tuple[str, Cost, str, Cost | None]] = []
    for folder in map(Path, sys.argv[1:]):
        ours = process(MECH, "check", folder.resolve() / "panda.mech", status=1)
        rows.append(("the Franka Panda's 28 pairs", ours, "FCL at 10,000 poses", sampled_pairs(folder)))
    rows += [
        ("a boom with 200 tolerances", boom(100), "20 tolerances", boom(10)),
        ("1,000 geared bodies", paddles(40), "100 bodies", paddles(4)),
        ("a miss of 5% with 12 drives", snake(), "", None),
    ]
    rows += [(f"`{path.name}`", process(MECH, "check", path, status=1), "", None) for path in sorted(CASES.glob("*.mech"))]
    print("| work | mech | against | its cost | ratio |\n| --- | --- | --- | --- | --- |")
    for work, ours, peer, theirs in rows:
        against = f"{peer} | {theirs} | {theirs.seconds / ours.seconds:.3g}" if theirs else "| |"
        print(f"| {work} | {ours} | {against} |")


if __name__ == "__main__":
    main()
