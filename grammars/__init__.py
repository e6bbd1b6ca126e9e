"""The grammars, installed as `stlsmith.grammars`."""
