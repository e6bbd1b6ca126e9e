"""Lists the written pairs that cannot be learned: they do not parse, or hold a name or number with no source.

python -m training.lint training/data/written/rail/documents/*.req
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.spec import parse_spec, read_text
from stlsmith.translator.network.prompt import read_source
from stlsmith.translator.network.targets import NoSourceError, slots_of, target_steps

from .corpus.pair import Pair
from .corpus.variation import with_distractors


def problems_of(path: Path) -> Iterator[str]:
    spec = parse_spec(read_text(path), path)
    spans = [requirement.span for requirement in spec.requirements]
    for found in spec.diagnostics:
        if found.severity == "error" and not any(start <= found.span.start <= end for start, end in spans):
            yield f"{path.name}:{spec.position(found.span.start)[0]}: {found.message}"
    for requirement in spec.requirements:
        if not requirement.formula_span:
            continue
        where, parsed = f"{path.name}:{requirement.line}", parse_tolerant(requirement.formula_text)
        if not parsed.ok:
            yield f"{where}: {parsed.diagnostics[0].message}"
            continue
        pair = with_distractors(Pair(requirement.english, spec.scope, (parsed.tree,), ""), ())
        source = read_source(pair.english, pair.scope)
        try:
            slots_of(target_steps(parsed.tree, source), source)
        except NoSourceError as error:
            yield f"{where}: no source for {str(error)[:80]}"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        for problem in problems_of(Path(name)):
            print(problem)
