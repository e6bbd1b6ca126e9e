"""stlsmith's own format: English, formulas and declarations."""

from stlsmith.spec.formats import SpecFormat
from stlsmith.spec.formats.req.reparsing import reparse

FORMAT = SpecFormat("req", reparse)
