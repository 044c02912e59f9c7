import doctest
import re
import shutil

from support import EXAMPLES, ROOT


def test_the_manual_does_what_it_says(tmp_path, monkeypatch):
    page = ROOT / "docs/python.md"
    text = page.read_text(encoding="utf-8")
    assert set(re.findall(r"^```(\w+)", text, re.MULTILINE)) == {"sh", "mech", "pycon"}
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    for name, source in re.findall(r"^```mech file=(\S+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        (tmp_path / name).write_text(source, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    # A blank line in the place of each fence ends the output before it.
    session = doctest.DocTestParser().get_doctest(re.sub(r"(?m)^```.*", "", text), {}, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert (results.failed, results.attempted) == (0, text.count("\n>>> "))
