import base64
import json
import math
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from pytest import approx
from support import ARM, DRUM, EXAMPLES, POSTS, mech

import mechcheck
from mechcheck import Simulation, Source


@pytest.mark.parametrize(
    ("value", "metres"), [(30, 0.03), (np.float32(12.5), 0.0125), (np.int64(70), 0.07), ("2in", 0.0508)]
)
def test_a_verdict_follows_the_sine(value, metres):
    outcome = mechcheck.check_text(ARM, "arm.mech", set={"reach": value})
    [check], top = outcome.checks, metres * math.sin(math.pi / 6)
    assert outcome.passed == bool(outcome) == (top <= 0.025)
    assert check.verdict == ("proved" if top <= 0.025 else "refuted")
    assert (check.text, check.location.path, check.location.line) == ("A.y <= 25", "arm.mech", 7)
    assert (check.margin.found, check.margin.unit) == (approx(0.025 - top, abs=1e-7), "m")
    assert check.at == {"theta": approx(math.pi / 6, abs=1e-5)}
    height = outcome.report("height")
    assert [height.min, height.max] == approx([0, top], abs=1e-7)
    assert height.lower <= 0 and top - 1e-15 <= height.upper


def test_a_failure_starts_at_the_arcsine():
    [check] = mechcheck.check_text(ARM, set={"reach": 60}).checks
    assert check.fails_over["theta"] == [approx([math.asin(25 / 60), math.pi / 6], abs=1e-3)]


def test_a_tolerance_can_be_set():
    assert mechcheck.check_text(ARM, set={"reach": "40 +- 2"}).report("height").max == approx(0.021, abs=1e-7)


def test_text_finds_files_beside_its_path(tmp_path):
    (tmp_path / "sizes.mech").write_text("let wanted = 7mm\n")
    outcome = mechcheck.check_text('use "sizes.mech"\nreport twice = 2 * wanted', tmp_path / "main.mech")
    assert outcome.report("twice").max == approx(0.014)


def test_the_module_and_the_command_agree():
    path = EXAMPLES / "jansen.mech"
    outcome, printed = mechcheck.check(path), mech("check", path)
    assert [it.verdict for it in outcome.checks] == ["refuted", "proved"]
    assert (printed.returncode, printed.stdout) == (1, f"{outcome}\n")
    assert [outcome.data] == json.loads(mech("check", path, "--format", "json").stdout)["files"]
    assert outcome.svg() == mech("draw", path).stdout
    assert outcome.svg(animate=True) == mech("draw", path, "--animate").stdout
    assert outcome.page() == mech("view", path).stdout


def test_a_trace_follows_the_slider_crank():
    trace = mechcheck.trace(EXAMPLES / "slider_crank.mech", steps=73, set={"offset": 5})
    theta = np.linspace(0, 2 * np.pi, 73)
    rise = 0.03 * np.sin(theta) - 0.005
    velocity = -0.03 * np.sin(theta) - rise * 0.03 * np.cos(theta) / np.sqrt(0.1**2 - rise**2)
    assert trace["theta"].dtype == np.float64
    assert trace["theta"] == approx(theta)
    assert trace["A.x"] == approx(0.03 * np.cos(theta), abs=1e-9)
    assert trace["velocity"] == approx(velocity, abs=1e-9)
    assert (trace.units["theta"], trace.units["A.x"]) == ("rad", "m")


def test_a_report_does_not_hide_a_drive_of_its_name():
    trace = mechcheck.trace(Source(ARM + "report theta = A.x"), steps=2)
    assert [trace["theta"][0], trace["theta_"][0]] == approx([0, 0.02])


def test_a_trace_follows_a_study():
    trace = mechcheck.trace(Source(DRUM), steps=7)
    assert trace["time"] == approx(np.linspace(0, 3, 7))
    assert trace["angle(drum)"] == approx(trace["time"] ** 2, abs=1e-8)


def test_solve_finds_the_longest_arm(tmp_path):
    path = tmp_path / "arm.mech"
    path.write_text(ARM)
    solution = mechcheck.solve(path)
    reach = solution.params["reach"]
    assert solution.passed and 0.99 * 0.05 < reach <= 0.05 + 1e-8
    assert solution.objective == approx(reach)
    assert solution.outcome.report("height").max == approx(reach / 2, abs=1e-7)
    assert mechcheck.check_text(solution.text).report("height").max == approx(reach / 2, abs=1e-7)
    assert path.read_text() == ARM


def test_solve_names_a_conflict_and_gives_no_values():
    solution = mechcheck.solve(Source(ARM + "assert highest(A.x) >= 55"))
    assert not solution.passed
    assert (solution.params, solution.text, solution.outcome) == ({}, None, None)
    assert sorted(solution.conflict) == ["A.y <= 25", "highest(A.x) >= 55"]


def test_pairs_meet_where_the_geometry_says():
    table = mechcheck.pairs(Source(POSTS), margin=2.9)
    assert len(table) == len(list(table)) == 3
    assert (table["arm", "near_post"].verdict, table["arm", "near_post"].at) == ("never", None)
    hit = table["in_way", "arm"]
    assert hit.verdict == "sometimes"
    assert abs(hit.at["theta"] - math.pi) <= math.asin((2 + 1 + 2.9) / 20) + 1e-6
    assert mechcheck.pairs(Source(POSTS), margin="3.1mm")["arm", "near_post"].verdict == "sometimes"


def test_pairs_reads_a_urdf_and_its_packages(tmp_path):
    def link(name, shape, x):
        return f'<link name="{name}"><collision><origin xyz="{x} 0 0"/><geometry>{shape}</geometry></collision></link>'

    def robot(upper):
        return Source(f"""<robot name="slide">
          {link("base-plate", '<mesh filename="package://parts/corner.obj"/>', 0)}
          {link("ball", '<sphere radius="0.1"/>', -1)}
          <joint name="push" type="prismatic"><parent link="base-plate"/><child link="ball"/><axis xyz="1 0 0"/>
          <limit lower="0" upper="{upper}" effort="1" velocity="1"/></joint></robot>""")

    (tmp_path / "corner.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    short, long = (mechcheck.pairs(robot(upper), packages={"parts": tmp_path}) for upper in (0.89, 0.95))
    assert short["base-plate", "ball"].verdict == "never"
    assert ElementTree.fromstring(short.srdf)[0].get("reason") == "Never"
    assert 0.9 - 1e-6 <= long["base-plate", "ball"].at["push"] <= 0.95 + 1e-9


def test_a_simulation_obeys_newton():
    run = Simulation(Source(DRUM))
    assert (run.elements["drum"], run.inputs) == ("shaft", ["push.value", "push.command"])
    assert run.step(5) == []
    assert run.read("speed(drum)") == approx(10)
    run.set("push.value", 0, ramp=2)
    with ThreadPoolExecutor() as pool:
        pool.submit(run.step, 3).result()
    assert (run.time, run.speeds["drum"]) == approx((8, 12))
    assert run.torques["push"] == approx(0, abs=1e-9)
    assert (run.energy.put_in, run.energy.stored) == approx((144, 144))


def test_a_brake_holds_when_the_speed_is_gone():
    run = Simulation(Source(DRUM + "brake band(drum) { capacity: 8 N*m, command: 0 }"))
    run.step(3)
    run.set("band.command", 1)
    [held] = [it for it in run.step(5) if it.kind == "hold"]
    assert (held.element, held.time) == ("band", approx(6))
    assert run.energy.heat == approx(8 * 9)


def test_jupyter_shows_the_verdicts_and_the_picture_and_keeps_text_as_text():
    outcome = mechcheck.check_text(ARM, "<script>&.mech", set={"reach": 60})
    shown = DisplayFormatter().format(outcome)[0]["text/html"]
    text, image = ElementTree.fromstring(f"<div>{shown[:-1]}/></div>")
    assert text.text == str(outcome) and "<script>&.mech" in text.text and "misses by 5 mm" in text.text
    drawing = ElementTree.fromstring(base64.b64decode(image.get("src").removeprefix("data:image/svg+xml;base64,")))
    assert drawing.tag.endswith("svg") and "theta = 30°" in "".join(drawing.itertext())
