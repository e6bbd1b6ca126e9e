"""Specification files: `.req`, and the `.stl` files of RTAMT and Breach."""

from stlsmith.spec.files import read_text, write_text
from stlsmith.spec.model import Declaration, Include, Requirement, Spec, TraceLine
from stlsmith.spec.reader import ParseCache, parse_spec, read_spec

__all__ = [
    "Declaration",
    "Include",
    "ParseCache",
    "Requirement",
    "Spec",
    "TraceLine",
    "parse_spec",
    "read_spec",
    "read_text",
    "write_text",
]
