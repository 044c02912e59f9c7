"""Runs a folder of URDFs and meshes through `mech`, and holds the poses to Pinocchio. It prints the counts of docs/robots.md.

usage: robots.py FOLDER        Needs `pin`. The folder is such as PyPI's `example-robot-data` unpacks to.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pinocchio
from compare import MECH


def run(*arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([MECH, *arguments], input=text, capture_output=True, text=True, check=False)


def mesh_result(path: Path) -> str:
    source = f'mesh it {{ file: "{path}", unit: 1 m }}\nreport top = extent(it, z)'
    diagnostics = json.loads(run("check", "-", "--format", "json", text=source).stdout)["files"][0]["diagnostics"]
    causes = ["open" if it["code"] == "open-mesh" else it["message"].split("`: ")[-1] for it in diagnostics]
    return causes[0] if causes else "closed"


def worst_miss(path: Path, source: str) -> float:
    """The greatest distance of a link's origin from Pinocchio's, in one random pose."""
    model, random = pinocchio.buildModelFromUrdf(str(path)), np.random.default_rng(0)
    # Without its shapes and with each drive held, a robot of any size is one pose.
    lines = [line for line in source.splitlines() if not re.match(r"\s+(mesh|box|rod|ball|capsule)|drive |constrain ", line)]
    step = np.zeros(model.nv)
    for joint, name in zip(model.joints[1:], model.names[1:]):
        written = re.search(rf"^(revolute|prismatic) (j_{re.sub(r'[^0-9A-Za-z_]', '_', name)}(_2|_)?)\(", source, re.MULTILINE)
        if written:
            step[joint.idx_v] = value = random.uniform(-0.5, 0.5)
            lines.append(f"constrain angle({written[2]}) == {value} rad" if written[1] == "revolute" else f"constrain travel({written[2]}) == {value}")
    data = model.createData()
    pinocchio.framesForwardKinematics(model, data, pinocchio.integrate(model, pinocchio.neutral(model), step))
    links = [name for name in re.findall(r"^body (\w+)", source, re.MULTILINE) if model.existFrame(name, pinocchio.BODY)]
    lines += [f"report at_{link}_{axis} = {link}.{axis}" for link in links for axis in "xyz"]
    reports = json.loads(run("check", "-", "--format", "json", text="\n".join(lines)).stdout)["files"][0]["reports"]
    wanted = [data.oMf[model.getFrameId(link, pinocchio.BODY)].translation for link in links]
    return float(np.linalg.norm(np.reshape([report["min"] for report in reports], (-1, 3)) - wanted, axis=1).max())


def main() -> None:
    files = sorted(Path(sys.argv[1]).resolve().rglob("*"))
    results: Counter[str] = Counter()
    misses = []
    for path in (path for path in files if path.suffix == ".urdf"):
        imported = run("import", path)
        results["read" if imported.returncode == 0 else f"{path.name}: {imported.stderr.splitlines()[0]}"] += 1
        if imported.returncode == 0:
            misses.append((worst_miss(path, imported.stdout), path.name))
    print("URDFs:", results, "\nthe worst pose, in metres:", max(misses))
    print("meshes:", Counter(mesh_result(path) for path in files if path.suffix.lower() in (".stl", ".obj", ".dae", ".glb", ".gltf")))


if __name__ == "__main__":
    main()
