"""Telling which requirement is which as a file is edited. IDs cannot: they may repeat, and `line-N` shifts."""

import secrets
from difflib import SequenceMatcher


class Places:
    """Gives each requirement of one file a key, which it keeps while it is reworded or the text around it changes."""

    def __init__(self) -> None:
        self._latest: tuple[list[str], list[str]] = [], []

    def keys(self, texts: list[str]) -> list[str]:
        """For the requirements that now have these texts, in order."""
        old_texts, old_keys = self._latest
        keys: list[str] = []
        for _, old_start, old_end, start, end in SequenceMatcher(None, old_texts, texts).get_opcodes():
            if old_end - old_start == end - start:
                keys += old_keys[old_start:old_end]
            else:
                keys += (secrets.token_hex(6) for _ in range(start, end))
        self._latest = texts, keys
        return keys
