"""Holds the exports and the outline reader to the programs on the other side."""

import csv
import io
import json
import math
import os
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

import ezdxf
import ezdxf.path
import mujoco
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
MECH = os.environ.get("MECH", ROOT / "target/debug/mech")


def mech(*arguments: str, text: str = "") -> str:
    run = subprocess.run([MECH, *arguments], input=text, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def export(source: str, target: str, *options: str) -> str:
    return mech("export", "-", "--to", target, *options, text=source)


def readings(source: str) -> list[float]:
    return [report["min"] for report in json.loads(mech("check", "-", "--format", "json", text=source))["files"][0]["reports"]]


def example(name: str) -> str:
    return (ROOT / "examples" / f"{name}.mech").read_text()


def area(polyline) -> float:
    points, total = polyline.get_points("xyb"), 0.0
    for (x, y, bulge), (u, v, _) in zip(points, points[1:] + points[:1]):
        total += (x * v - y * u) / 2
        if bulge:
            sweep = 4 * math.atan(bulge)
            total += (math.hypot(u - x, v - y) / (2 * math.sin(sweep / 2))) ** 2 * (sweep - math.sin(sweep)) / 2
    return total


class Drawings(unittest.TestCase):
    def sheet(self, source: str, *options: str):
        document = ezdxf.read(io.StringIO(export(source, "dxf", *options)))
        audit = document.audit()
        self.assertEqual([entry.message for entry in audit.errors + audit.fixes], [])
        self.assertEqual(document.units, ezdxf.units.MM)
        return document.modelspace()

    def test_a_link_has_its_true_outline_and_holes(self):
        sheet = self.sheet(
            "units in\npin O at (0, 0) { diameter: 0.25 }\npin A near (1, 1)\n"
            "link träger(O, A) { length: 2, width: 0.5, ends: round, layer: 3 }",
            "--hole=3mm",
        )
        (outline,), (first, second) = sheet.query("LWPOLYLINE"), sheet.query("CIRCLE")
        self.assertTrue(outline.closed)
        self.assertAlmostEqual(area(outline), 50.8 * 12.7 + math.pi * 6.35**2, 8)
        self.assertAlmostEqual(first.dxf.center.distance(second.dxf.center), 50.8, 10)
        self.assertEqual([first.dxf.radius, second.dxf.radius], [3.175, 1.5])
        self.assertEqual([ezdxf.decode_dxf_unicode(text.dxf.text) for text in sheet.query("TEXT")], ["träger, layer 3"])

    def test_the_links_of_a_leg_lie_apart(self):
        sheet = self.sheet(example("jansen"), "--hole=2mm")
        boxes = [ezdxf.path.bbox([ezdxf.path.make_path(outline)]) for outline in sheet.query("LWPOLYLINE")]
        self.assertEqual(len(boxes), len(sheet.query("TEXT")))
        self.assertFalse([a for index, a in enumerate(boxes) for b in boxes[:index] if a.has_overlap(b)])
        for hole in sheet.query("CIRCLE"):
            self.assertEqual(sum(box.inside(hole.dxf.center) for box in boxes), 1)

    def test_a_drawing_by_ezdxf_is_enclosed(self):
        document = ezdxf.new(units=ezdxf.units.CM)
        space = document.modelspace()
        spline = space.add_cad_spline_control_frame([(3, 0), (2, 2), (0, 1.5), (-2, 2.5), (-3, 0)])
        ellipse = space.add_ellipse((0, 0), (-3, 0), 0.4, 0, math.pi)
        curves = [spline.construction_tool().approximate(20_000), ellipse.vertices(np.linspace(0, math.pi, 20_000))]
        points = np.array([point.vec2 for curve in curves for point in curve]) / 100
        ways = [(math.cos(turn), math.sin(turn)) for turn in range(6)]
        reports = "".join(f"report e{k} = extent(cam, ({x}, {y}, 0))\n" for k, (x, y) in enumerate(ways))
        for form in ("asc", "bin"):
            with tempfile.TemporaryDirectory() as folder:
                document.saveas(f"{folder}/cam.dxf", fmt=form)
                excess = readings(f'polygon cam {{ file: "{folder}/cam.dxf" }}\n{reports}') - (points @ np.transpose(ways)).max(0)
            self.assertTrue(excess.min() > -1e-12 and excess.max() < 1.5e-8, excess)


def load(text: str):
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return model, data


class Simulator(unittest.TestCase):
    def test_every_example_loads_closed(self):
        for path in sorted((ROOT / "examples").glob("*.mech")):
            with self.subTest(path.name):
                _, data = load(mech("export", str(path), "--to", "mjcf"))
                self.assertLess(np.abs(data.efc_pos).max(initial=0), 1e-9)

    def test_a_driven_linkage_stays_closed_and_follows_the_trace(self):
        for name in ("crank_rocker", "drag_link", "jansen"):
            with self.subTest(name):
                rows = list(csv.DictReader(io.StringIO(mech("trace", "-", "--steps", "13", text=example(name)))))
                tree = ET.fromstring(export(example(name), "mjcf"))
                ET.SubElement(tree.findall("equality")[0], "tendon", name="drive", tendon1=next(tree.iter("motor")).attrib["tendon"])
                model, data = load(ET.tostring(tree, encoding="unicode"))
                start, turned, misses = data.actuator_length[0], model.equality("drive").data, []
                for row in rows:
                    cells = {heading.split()[0]: float(cell) for heading, cell in row.items() if cell}
                    goal = math.radians(next(iter(cells.values()))) - start
                    for angle in [*np.linspace(turned[0], goal, 1000), *[goal] * 200]:
                        turned[0] = angle
                        mujoco.mj_step(model, data)
                    for site in range(model.nsite):
                        pin = model.site(site).name.split(".")[-1]
                        if f"{pin}.x" in cells:
                            misses.append(math.dist(data.site_xpos[site][:2], (cells[f"{pin}.x"] / 1000, cells[f"{pin}.y"] / 1000)))
                print(f"{name}: {len(misses)} pin places, the worst {max(misses):.1e} m from the trace")
                self.assertLess(max(misses), 1e-6)

    def test_every_mate_holds_as_its_bodies_tumble(self):
        for path in sorted((ROOT / "tests/cases/mates").glob("*.mech")):
            with self.subTest(path.name):
                self.assert_holds(path.read_text())

    def test_every_joint_holds_as_it_closes_a_loop(self):
        arm = "units m\nbody a near (0, 0, 0)\nbody b near (1, 0, 0)\nspherical(ground, a) at (0, 0, 0)\nspherical(ground, b) at (1, 0.3, 0)\n"
        for joint in ("cylindrical", "planar", "prismatic", "revolute", "spherical", "weld"):
            with self.subTest(joint):
                self.assert_holds(f"{arm}{joint}(a, b) at (0.4, 0.5, 0.1) {{ axis: (1, 2, 3) }}")

    def assert_holds(self, source: str):
        """The pose that MuJoCo reaches needs no assembling, and it has as many ways to go as we count."""
        model, data = load(export(source, "mjcf"))
        rank = np.linalg.matrix_rank(data.efc_J.reshape(data.nefc, model.nv), 1e-7) if data.nefc else 0
        self.assertEqual(model.nv - rank, readings(f"{source}\nreport freedoms_left = mobility()")[-1])
        size = 200 * model.site_size[0][0]
        kinds, places = model.jnt_type[model.dof_jntid], np.arange(model.nv) - model.jnt_dofadr[model.dof_jntid]
        slides = (kinds == mujoco.mjtJoint.mjJNT_SLIDE) | (kinds == mujoco.mjtJoint.mjJNT_FREE) & (places < 3)
        data.qvel = np.random.default_rng(1).uniform(0.2, 0.6, model.nv) * np.where(slides, size / 10, 1)
        mujoco.mj_step(model, data, 400)
        mujoco.mj_forward(model, data)
        deck = ET.fromstring(export(source, "motionsolve"))
        metres = {"METER": 1, "MILLIMETER": 1e-3}[next(deck.iter("Param_Unit")).attrib["length_unit"]]
        bodies = {body.get("id"): body.get("label") for body in deck.iter("Body_Rigid")}
        sites = {model.site(site).name: data.site(site) for site in range(model.nsite)}
        for marker in deck.iter("Reference_Marker"):
            body, label = bodies[marker.get("body_id")], marker.get("label")
            thing = sites.get(f"{body}.{label}") or sites.get(label) or data.body(body)
            for row, axis in enumerate("xyz"):
                marker.set(f"pos_{axis}", str(thing.xpos[row] / metres))
                marker.attrib |= {f"a{row}{column}": str(thing.xmat[3 * row + column]) for column in (0, 2)}
        moved = mech("import", "-", text=ET.tostring(deck, encoding="unicode"))
        _, assembled = load(export(moved, "mjcf"))
        for body in list(bodies.values())[1:]:
            self.assertLess(np.abs(assembled.body(body).xpos - data.body(body).xpos).max(), 1e-5 * size)
            self.assertLess(np.abs(assembled.body(body).xmat - data.body(body).xmat).max(), 1e-5)

    def test_masses_and_springs_move_alike(self):
        pendulum = mech("import", str(ROOT / "tests/decks/pendulum.adm"))
        linkage = (
            "units m\npin O at (0, 0)\npin Q at (0.4, 0)\npin A near (0.1, 0)\npin B near (0.35, 0.3)\npoint hook at (0.6, 0.4)\n"
            "link crank(O, A) { mass: 1 kg, inertia: 0.002 kg*m^2 }\nlink rocker(Q, B) { mass: 2 kg, inertia: 0.02 kg*m^2 }\n"
            "link coupler(A, B) { mass: 3 kg, inertia: 0.03 kg*m^2, point C at uv(0.5, 0.3) }\n"
            "gravity { acceleration: (0, -9.81 m/s^2) }\nspring(B, hook) { stiffness: 90 N/m, damping: 8 N*s/m, preload: 4 N }\n"
            "spring(rocker) { stiffness: 5 N*m/rad, angle: 90deg }"
        )
        for source, site in ((pendulum, "bob.marker_201"), (linkage, "coupler.C")):
            with self.subTest(site):
                reports = "".join(f"report at_{axis} = {site}.{axis} where time == 1 s\n" for axis in "xyz")
                ours = readings(f"{source}\nsimulate run {{\nduration: 1 s\n{reports}}}")
                model, data = load(export(source, "mjcf"))
                model.opt.timestep = 1e-5
                mujoco.mj_step(model, data, 100_000)
                mujoco.mj_forward(model, data)
                print(f"{site}: {math.dist(data.site(site).xpos, ours):.1e} m apart after 1 s")
                self.assertLess(math.dist(data.site(site).xpos, ours), 1e-4)


if __name__ == "__main__":
    unittest.main()
