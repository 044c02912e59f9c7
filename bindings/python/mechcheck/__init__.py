"""Checks mechanisms written in the `.mech` language, and proves their assertions over the whole motion.

Results are in SI units. Mistakes in a file are diagnostics; only bad usage raises.
"""

from ._commands import check, check_text, pairs, solve, trace
from ._native import VERSION
from ._records import Check, Diagnostic, Energy, Event, Location, Margin, Pair, Report
from ._request import Source
from ._results import Error, Outcome, Pairs, Solution, Trace
from ._simulation import Simulation

__version__ = VERSION

__all__ = [
    "Check",
    "Diagnostic",
    "Energy",
    "Error",
    "Event",
    "Location",
    "Margin",
    "Outcome",
    "Pair",
    "Pairs",
    "Report",
    "Simulation",
    "Solution",
    "Source",
    "Trace",
    "check",
    "check_text",
    "pairs",
    "solve",
    "trace",
]
