"""Each job here would take far longer than it is given."""

import math
import os
import signal
import subprocess
import threading
import time

import pytest
from pytest import approx
from support import ARM, COMMAND, DRUM, POSTS

import mechcheck
from mechcheck import Simulation, Source

ENDLESS = 10**12
RINGING = """shaft drum { inertia: 1 kg*m^2 }
torque push(drum) { value: 1 N*m - 10000 N*m/rad * angle(drum) }
simulate run { duration: 100000 s; report top = angle(drum) }
"""
RIPPLE = "assert sin(100000 * theta) ^ 2 + cos(100001 * theta) ^ 2 + sin(theta) * sin(200001 * theta) < 1.00001\n"
CROWD = "".join(f"body post{index} at (0, {26 + index / 100}) {{ disc {{ radius: 1 }} }}\n" for index in range(90))

JOBS = {
    "proof": lambda: mechcheck.check_text(ARM + RIPPLE * 100, budget=ENDLESS),
    "study": lambda: mechcheck.check_text(RINGING, budget=ENDLESS),
    "trace": lambda: mechcheck.trace(Source(POSTS + "report gap = clearance()"), steps=4_000_000),
    "trace of a study": lambda: mechcheck.trace(Source(RINGING), steps=4_000_000),
    "solve": lambda: mechcheck.solve(Source(ARM + RIPPLE * 100), budget=ENDLESS),
    "pairs": lambda: mechcheck.pairs(Source(POSTS + CROWD)),
}


@pytest.fixture(autouse=True)
def handler():
    """A shell's background job starts with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt(job):
    """The signal comes from a Python thread, which could not run if the job held the interpreter's lock."""
    started, signalled, is_over = time.process_time(), [], threading.Event()

    def press():
        while not is_over.wait(0.02):
            if time.process_time() - started > 0.7:
                signalled.append(time.process_time())
                return os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            job()
    finally:
        is_over.set()
    # The processor's time is what counts, since the machine may be busy. It covers work that goes on unseen.
    while (spent := time.process_time()) - signalled[0] < 1:
        time.sleep(0.3)
        if time.process_time() - spent < 0.003:
            return
    pytest.fail("the work goes on")


@pytest.mark.parametrize("name", JOBS)
def test_ctrl_c_stops_the_work(name):
    interrupt(JOBS[name])
    assert mechcheck.check_text(ARM).passed


def test_a_simulation_goes_on_from_where_it_was_stopped():
    run = Simulation(Source(RINGING), budget=ENDLESS)
    interrupt(lambda: run.step(1e6))
    stopped = run.time
    assert 0 < stopped < 1e6
    run.step(0.25)
    assert run.time == approx(stopped + 0.25)
    assert run.read("angle(drum)") == approx((1 - math.cos(100 * run.time)) / 1e4, abs=1e-6)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_simulation_refuses_a_forked_process_instead_of_hanging():
    run = Simulation(Source(DRUM))
    if (child := os.fork()) == 0:
        try:
            run.step(1)
        except mechcheck.Error:
            os._exit(0 if mechcheck.check_text(ARM).passed else 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_ctrl_c_ends_the_command(tmp_path):
    (tmp_path / "ringing.mech").write_text(RINGING)
    command = [COMMAND, "run", tmp_path / "ringing.mech", "--budget", str(ENDLESS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as mech:
        try:
            mech.stdin.write(b'{"op": "info"}\n{"op": "step", "dt": 1e6}\n')
            mech.stdin.flush()
            assert b"drum" in mech.stdout.readline()
            mech.send_signal(signal.SIGINT)
            assert (mech.wait(5), mech.stderr.read()) == (-signal.SIGINT, b"")
        finally:
            mech.kill()
