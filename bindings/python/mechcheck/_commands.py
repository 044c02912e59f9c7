"""The questions that can be asked of a file."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ._request import File, Source, Values, count, request, written
from ._results import Outcome, Pairs, Solution, Trace


def check(path: File, *, set: Values | None = None, budget: int | None = None, deny_warnings: bool = False) -> Outcome:
    """Proves or refutes every assertion, and bounds every report.

    `set` gives `param`s other values, as the file would write them: `"6mm"`, `"10 +- 0.1"`, or a number in its units.
    `budget` limits the steps of one assertion or report.
    """
    return Outcome(*request(path, set, budget, deny_warnings).check())


def check_text(
    text: str,
    path: str | os.PathLike[str] = Source.path,
    *,
    set: Values | None = None,
    budget: int | None = None,
    deny_warnings: bool = False,
) -> Outcome:
    """Checks `text` as if it stood at `path`."""
    return check(Source(text, path), set=set, budget=budget, deny_warnings=deny_warnings)


def trace(path: File, *, steps: int = 361, study: str | None = None, set: Values | None = None) -> Trace:
    """Follows the nominal build through `steps` positions of each drive, or times of a `study`, both ends included."""
    return Trace(*request(path, set, None).trace(study, count("steps", steps, 1, 10_000_000)))


def solve(path: File, *, set: Values | None = None, budget: int | None = None) -> Solution:
    """Moves each `param` that has a `range` until every assertion is proved. The file is left as it is."""
    return Solution(*request(path, set, budget).solve())


def pairs(
    path: File,
    *,
    margin: str | float = 0,
    packages: Mapping[str, str | os.PathLike[str]] | None = None,
    set: Values | None = None,
    budget: int | None = None,
) -> Pairs:
    """Proves which bodies of a `.mech`, URDF or MJCF file never come within `margin` of each other.

    `packages` gives the folder of each package that a URDF names, if it is in none above that file.
    """
    folders = [(name, os.fsdecode(folder)) for name, folder in (packages or {}).items()]
    of_import, answer = request(path, set, budget).pairs(written("margin", margin), folders)
    return Pairs(of_import, *answer)
