"""Formulas evaluated over traces: verdicts, margins and explanations."""

from stlsmith.monitor.checking import Result, check, robustness, verdict, verdicts
from stlsmith.monitor.judgement import Verdict

__all__ = ["Result", "Verdict", "check", "robustness", "verdict", "verdicts"]
