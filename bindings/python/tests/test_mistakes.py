import math

import pytest
from support import ARM, DRUM, POSTS, TYPO, mech

import mechcheck
from mechcheck import Error, Simulation, Source

QUESTIONS = [mechcheck.check, mechcheck.trace, mechcheck.solve, mechcheck.pairs, Simulation]


@pytest.mark.parametrize("ask", QUESTIONS)
def test_a_mistake_in_a_file_is_a_diagnostic(ask):
    result = ask(Source(TYPO))
    [typo] = result.diagnostics
    assert not result.passed and not result
    assert (typo.code, typo.severity, typo.location.line, typo.location.column) == ("unknown-name", "error", 5, 26)
    assert "raech" in str(result) and "raech" in repr(result) and "raech" in result._repr_html_()


@pytest.mark.parametrize("ask", QUESTIONS)
def test_bytes_that_are_no_text_are_a_diagnostic(ask, tmp_path):
    (tmp_path / "noise.mech").write_bytes(bytes(range(256)))
    assert not ask(tmp_path / "noise.mech").passed


def test_nesting_does_not_overflow_the_stack():
    assert not mechcheck.check_text("report deep = " + "(" * 100_000 + "1" + ")" * 100_000).passed


def test_a_broken_robot_is_a_diagnostic():
    table = mechcheck.pairs(Source('<robot name="r"><link name="a"/><joint name="j" type="revolute"/></robot>'))
    assert not table.passed and list(table) == [] and table.srdf is None


def test_what_a_mistake_left_out_says_why():
    with pytest.raises(KeyError, match="raech"):
        mechcheck.trace(Source(TYPO))["A.x"]
    with pytest.raises(KeyError, match="raech"):
        mechcheck.check_text(TYPO).report("height")
    with pytest.raises(Error, match="raech"):
        Simulation(Source(TYPO)).step(1)


def test_warnings_can_be_denied():
    idle = ARM + "param spare = 3"
    assert [it.severity for it in mechcheck.check_text(idle).diagnostics] == ["warning"]
    assert mechcheck.check_text(idle).passed and not mechcheck.check_text(idle, deny_warnings=True).passed


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (FileNotFoundError, "absent", lambda: mechcheck.check("absent.mech")),
        (Error, "folder", lambda: mechcheck.check(".")),
        (Error, "not a path", lambda: mechcheck.trace(ARM)),
        (TypeError, "int", lambda: mechcheck.check(3)),
        (TypeError, "NoneType", lambda: mechcheck.check_text(None)),
        (TypeError, "mapping", lambda: mechcheck.check_text(ARM, set=["reach=3"])),
        (TypeError, "reach", lambda: mechcheck.check_text(ARM, set={"reach": [3]})),
        (Error, "reach", lambda: mechcheck.check_text(ARM, set={"raech": 3})),
        (Error, "reach", lambda: mechcheck.check_text(ARM, set={"reach": "3kg"})),
        (Error, "reach", lambda: mechcheck.check_text(ARM, set={"reach": math.nan})),
        (Error, "budget", lambda: mechcheck.check_text(ARM, budget=-1)),
        (Error, "steps", lambda: mechcheck.trace(Source(ARM), steps=0)),
        (Error, "did you mean `run`", lambda: mechcheck.trace(Source(DRUM), study="rnu")),
        (Error, "margin", lambda: mechcheck.pairs(Source(POSTS), margin=-1)),
        (Error, "no `simulate`", lambda: Simulation(Source(ARM))),
        (Error, "push.value", lambda: Simulation(Source(DRUM)).set("push.valeu", 1)),
        (Error, "a step takes", lambda: Simulation(Source(DRUM)).step(math.nan)),
        (Error, "cannot read", lambda: Simulation(Source(DRUM)).read("speed(")),
    ],
)
def test_bad_usage_raises(kind, words, call):
    with pytest.raises(kind, match=words):
        call()


def test_the_command_has_its_exit_codes():
    assert mech("--version").stdout == f"mech {mechcheck.__version__}\n"
    assert [mech("check", "-", input=text).returncode for text in (ARM, TYPO)] == [0, 1]
    assert [mech(*wrong).returncode for wrong in (["check", "absent.mech"], ["chekc"])] == [2, 2]
