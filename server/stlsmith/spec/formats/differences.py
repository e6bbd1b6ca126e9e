"""The result of converting in either direction, and where the tools differ in meaning."""

from __future__ import annotations

from typing import NamedTuple

from stlsmith.logic.tree import Arithmetic, Call, Compare, Connective, Node, Shifted, Unary, Wait, Window


class Conversion(NamedTuple):
    text: str
    changes: list[str]  # where the meaning differs
    omissions: list[str]  # what could not be carried over


def meaning_changes(nodes: list[Node], dialect: str) -> list[str]:
    """How the other tool differs from stlsmith on formulas made of these nodes, in either direction."""
    ops = {node.op for node in nodes if isinstance(node, Unary | Compare | Connective | Wait)}
    is_timed = any(isinstance(node, Shifted) or isinstance(node, Window | Wait) and node.interval for node in nodes)
    is_partial = any(
        isinstance(node, Arithmetic)
        and node.op in "^%"
        or isinstance(node, Call)
        and node.function in ("sqrt", "ln", "log10", "asin", "acos")
        for node in nodes
    )
    changes: dict[str, object]
    if dialect == "breach":
        changes = {
            "Breach interpolates between samples, whereas stlsmith holds each value until the next.": bool(nodes),
            "Where a window or a shift reaches outside the log, stlsmith's result is unknown.": is_timed,
            "Breach's == allows a difference of 1e-13, whereas stlsmith's is exact.": "==" in ops,
            "Outside a function's domain MATLAB's result is complex or infinite; stlsmith's is unknown.": is_partial,
            "Breach's t is the log's own time, whereas stlsmith's time counts from the first row.": Call("time", ())
            in nodes,
        }
    else:
        changes = {
            "RTAMT's discrete-time monitor counts rows at its declared sampling period, whereas stlsmith reads the "
            "timestamps.": is_timed,
            "RTAMT cuts a window short at the ends of the log, where stlsmith's result is unknown.": is_timed,
            "In RTAMT, rise and fall can be true at the first sample; in stlsmith they are false.": ops
            & {"rise", "fall"},
            "In RTAMT, next and prev are true beyond the log; in stlsmith they are unknown.": ops & {"next", "prev"},
            "RTAMT scores == and != by distance, so a kept and a broken rule can both score 0; stlsmith's are true or "
            "false.": ops & {"==", "!="},
            "RTAMT's iff and xor score the distance between two margins; stlsmith's compare truth.": "<->" in ops,
            "Outside a function's domain RTAMT stops with an error; stlsmith's result is unknown.": is_partial,
            "RTAMT gives a margin and no verdict: it cannot tell < from <=, and never says untriggered or "
            "inconclusive.": bool(nodes),
        }
    return [change for change, applies in changes.items() if applies]
