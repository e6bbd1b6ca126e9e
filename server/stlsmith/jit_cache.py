"""numba's cache on disk, made optional: it saves time, so no fault of it may stop a command."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache


class ForgivingCache(FunctionCache):
    """A cache that cannot be read is rebuilt, and one that cannot be written is done without."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            return self._discard()

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            self._discard()  # the index is written first, and may now point to the code of an older release

    def _discard(self) -> None:
        with suppress(OSError):
            os.remove(self._cache_file._index_path)
