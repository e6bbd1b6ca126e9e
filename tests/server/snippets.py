"""Source snippets in which `$0` marks the cursor."""

import re

from stlsmith.logic.diagnostic import apply_edits
from stlsmith.workspace.state import open_document

DECLARATIONS = """\
signal speed: real [km/h] "vehicle speed"
signal brake: bool
signal mode: {OFF, ACTIVE}
const v_max = 130
const T = 100 ms
let cruising = mode == ACTIVE

"""


def at_cursor(snippet, path=None):
    return open_document(snippet.replace("$0", ""), path), snippet.index("$0")


def applied(document, edits):
    return apply_edits(document.text, edits)


def covered(document, span):
    return document.text[span.start : span.end]


def unescaped(markdown):
    return re.sub(r"\\(.)", r"\1", markdown)
