"""Says what a vague requirement lacks. It only words the hint; the model decides what to decline."""

from __future__ import annotations

import re

_LACKS = {
    "has no time bound; say within how long": (
        r"quick(?:ly)?|prompt(?:ly)?|rapid(?:ly)?|swift(?:ly)?|fast(?: enough)?|soon|shortly|timely|in (?:good )?time|"
        r"as soon as \w+|without (?:undue|excessive|noticeable) delay|reasonable time|slowly|gradually"
    ),
    "has no duration; say how long": r"briefly|momentarily|for a (?:while|moment|\w+ time)|(?:too )?long(?: enough)?",
    "has no period; say at least how often": r"periodically|regularly|frequently|often|occasionally|rarely",
    "has no limit; give a number": (
        r"too \w+|\w+ enough|(?:in|un)?(?:adequate|sufficient|acceptable|reasonable|excessive|appropriate|suitable|"
        r"tolerable|comfortable|significant|smooth)(?:ly)?|minimi[sz]ed?|maximi[sz]ed?|minimal|negligible|stable|"
        r"as \w+ as possible|within (?:\w+ )?limits|(?:close|near) to|approximately|roughly|small|large"
    ),
    "does not say when; name the condition": r"(?:if|when|where|as) (?:necessary|needed|required|possible|practical)",
    "is a placeholder; fill in the value": r"TB[DC]",
}
_VAGUE = re.compile("|".join(rf"\b({pattern})\b" for pattern in _LACKS.values()), re.IGNORECASE)
_OBLIGATION = re.compile(
    r"\b(?:shall|should|must|will|(?:has|have|needs?|is|are) to|ought|keep|make sure)\b", re.IGNORECASE
)


def vagueness_hint(sentence: str) -> str | None:
    if not _OBLIGATION.search(sentence):
        return None
    lacks = list(_LACKS)
    hints = [f'"{found[0]}" {lacks[(found.lastindex or 1) - 1]}.' for found in _VAGUE.finditer(sentence)]
    return " ".join(dict.fromkeys(hints)) or None
