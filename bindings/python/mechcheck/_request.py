"""From Python's arguments to a request."""

from __future__ import annotations

import numbers
import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from . import _native
from ._results import Error


@dataclass(frozen=True)
class Source:
    """Text that stands in for a file. The files that it names are read relative to `path`."""

    text: str
    path: str | os.PathLike[str] = "<text>"


File: TypeAlias = str | os.PathLike[str] | Source
Values: TypeAlias = Mapping[str, str | float]


def written(name: str, value: str | float) -> str:
    """A value as a file would have it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Real):
        return repr(float(value)).removesuffix(".0")
    raise TypeError(f'`{name}` takes a number or a string such as "6mm", not {type(value).__name__}')


def count(name: str, value: int, least: int, most: int) -> int:
    if not least <= operator.index(value) <= most:
        raise Error(f"`{name}` takes a whole number from {least} to {most}")
    return value


def request(file: File, values: Values | None, budget: int | None, deny_warnings: bool = False) -> _native.Request:
    if isinstance(file, Source):
        if not isinstance(file.text, str):
            raise TypeError(f"a source is a string, not {type(file.text).__name__}")
        path, text = os.fsdecode(file.path), file.text
    else:
        path, text = os.fsdecode(file), None
        if "\n" in path and not os.path.exists(path):
            raise Error("this is text, not a path; pass `mechcheck.Source(text)`")
        os.stat(path)  # Raises Python's own error for a file that is missing.
    if not isinstance(values, Mapping | None):
        raise TypeError(f"`set` takes a mapping from names to values, not {type(values).__name__}")
    settings = [(name, written(name, value)) for name, value in (values or {}).items()]
    steps = None if budget is None else count("budget", budget, 0, 2**64 - 1)
    return _native.Request(path, text, settings, steps, deny_warnings)
