"""What the commands give. Each prints as the command would, and shows itself in Jupyter."""

from __future__ import annotations

import base64
import html
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._records import Check, Diagnostic, Pair, Report, check_of, diagnostic_of, pair_of, report_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# JSON, and text.
Forms: TypeAlias = tuple[str, str]


class Error(ValueError):
    """A request that cannot be met, such as a value for a `param` that the file does not have."""


def diagnostics_of(*notes: Forms) -> list[Diagnostic]:
    return [diagnostic_of(it) for data, _ in notes for it in json.loads(data)]


class Result:
    """It is true if it `passed`, so that `assert mechcheck.check(path)` means what it says."""

    def __init__(self, diagnostics: list[Diagnostic], text: str) -> None:
        self.diagnostics: list[Diagnostic] = diagnostics
        """The errors and warnings."""
        self._text = text.rstrip("\n")

    @property
    def passed(self) -> bool:
        """Whether no error was found. A refuted or undecided assertion is an error."""
        return all(it.severity != "error" for it in self.diagnostics)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        errors = [it.message for it in self.diagnostics if it.severity == "error"]
        more = f", and {len(errors) - 1} more" if len(errors) > 1 else ""
        return f"<{type(self).__name__} " + (f"failed: {errors[0]!r}{more}>" if errors else "passed>")

    def _picture(self) -> str | None:
        return None

    def _repr_html_(self) -> str:
        shown = f'<pre style="line-height:1.2;white-space:pre;overflow-x:auto">{html.escape(self._text)}</pre>'
        if picture := self._picture():
            # As an image, the drawing's styles cannot reach the notebook.
            data = base64.b64encode(picture.encode()).decode()
            style = "width:36em;max-width:100%;max-height:30em;object-fit:contain;object-position:left"
            shown += f'<img alt="The mechanism" style="{style}" src="data:image/svg+xml;base64,{data}">'
        return shown


class Outcome(Result):
    """What the check of a file found. Statements that an error kept from being evaluated are left out."""

    def __init__(self, forms: Forms, checked: _native.Checked) -> None:
        self.data: dict[str, Any] = json.loads(forms[0])["files"][0]
        """All that `mech check --format json` says of the file, with its studies and fixes."""
        self.checks: list[Check] = [check_of(it) for it in self.data["checks"]]
        """The assertions, in source order."""
        self.reports: list[Report] = [report_of(it) for it in self.data["reports"]]
        """The reports, in source order."""
        self._checked = checked
        super().__init__([diagnostic_of(it) for it in self.data["diagnostics"]], forms[1])

    def report(self, name: str) -> Report:
        """The one report of this name."""
        found = [it for it in self.reports if it.name == name]
        if len(found) > 1:
            raise KeyError(f"{len(found)} reports are named `{name}`; pick one from `reports`")
        if not found:
            raise KeyError(f"there is no report `{name}` among {[it.name for it in self.reports]} in {self!r}")
        return found[0]

    def svg(self, *, animate: bool = False) -> str | None:
        """The worst pose, or the whole motion, as `mech draw` has it. None if mistakes leave nothing to draw."""
        return self._checked.drawing(animate)

    def page(self) -> str | None:
        """The HTML of `mech view`. None if mistakes leave nothing to draw."""
        return self._checked.page()

    def _picture(self) -> str | None:
        return self.svg()


class Trace(Result, Mapping[str, "NDArray[np.float64]"]):
    """An array for each drive or `time`, coordinate and report. A file with errors gives none."""

    def __init__(self, notes: Forms, table: tuple[list[tuple[str, str]], bytearray] | None) -> None:
        # Only this needs NumPy, which would slow the start of the command.
        import numpy as np

        columns, values = table or ([], bytearray())
        rows = np.frombuffer(values, np.float64).reshape(-1, max(len(columns), 1))
        self._arrays: dict[str, NDArray[np.float64]] = {}
        self.units: dict[str, str] = {}
        """The SI unit of each array."""
        for (name, unit), array in zip(columns, rows.T):
            # A report may have the name of a drive.
            while name in self._arrays:
                name += "_"
            self._arrays[name], self.units[name] = array, unit
        names = ", ".join(f"{name} ({unit})" if unit else name for name, unit in self.units.items())
        super().__init__(diagnostics_of(notes), notes[1] + (f"{len(rows)} rows of {names}" if table else ""))

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        if name not in self._arrays:
            raise KeyError(f"there is no column `{name}` among {list(self)} in {self!r}")
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


class Solution(Result):
    """It has `passed` if values were found with which every assertion is proved."""

    def __init__(self, notes: Forms, found: tuple[Forms, str, tuple[Forms, _native.Checked]] | None) -> None:
        super().__init__(diagnostics_of(notes), (found[0][1] if found else "") + notes[1])
        data = json.loads(found[0][0]) if found else {}
        solved = found if data.get("solved") else None
        self.params: dict[str, float] = data["params"] if solved else {}
        """The value of each `param` that has a `range`, in SI units."""
        self.objective: float | None = data["objective"] if solved else None
        """The value of what is maximized or minimized."""
        self.text: str | None = solved[1] if solved else None
        """The source with those values."""
        self.outcome: Outcome | None = Outcome(*solved[2]) if solved else None
        """The check of that source."""
        self.conflict: list[str] = [it["text"] for it in data.get("conflict", [])]
        """The assertions that stand in each other's way."""

    def _picture(self) -> str | None:
        return None if self.outcome is None else self.outcome.svg()


class Pairs(Result):
    """Every two bodies with shapes. That it has `passed` says that there is a table, not that nothing meets."""

    def __init__(self, of_import: Forms, notes: Forms, table: tuple[Forms, str] | None) -> None:
        super().__init__(diagnostics_of(of_import, notes), of_import[1] + notes[1] + (table[0][1] if table else ""))
        self._pairs = [pair_of(it) for it in json.loads(table[0][0])["pairs"]] if table else []
        self.srdf: str | None = table[1] if table else None
        """The table for MoveIt."""

    def __getitem__(self, bodies: tuple[str, str]) -> Pair:
        """The pair of these two bodies, in either order."""
        for pair in self._pairs:
            if bodies in ((pair.a, pair.b), (pair.b, pair.a)):
                return pair
        raise KeyError(f"there is no pair {bodies!r} in {self!r}")

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)
