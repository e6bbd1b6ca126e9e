"""`stlsmith review`."""

from pathlib import Path
from typing import Annotated

import typer

from stlsmith.cli.arguments import document_of
from stlsmith.cli.output import inert, print_message
from stlsmith.errors import InputError


def review(
    file: Annotated[Path, typer.Argument(help="A .req file.")],
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="The requirements that you have read and accept.")
    ] = None,
) -> None:
    """Record that requirements were reviewed. With no ID, list those that are waiting."""
    from stlsmith.logic.diagnostic import apply_edits
    from stlsmith.spec import write_text
    from stlsmith.spec.fingerprints import SETTLED, STATE_WORDS, review_edits, review_state

    document = document_of(file)
    spec = document.spec
    if not ids:
        states = [(each, review_state(each, spec.scope)) for each in spec.requirements]
        waiting = [f"{each.id}: {STATE_WORDS[state]}" for each, state in states if state not in SETTLED]
        print(inert("\n".join([*waiting, f"{len(waiting)} of {len(states)} waiting for a review."])))
        return
    if file.suffix.lower() != ".req":
        raise InputError(f"{file} is no .req file, so nothing was changed.")
    chosen = [spec.requirements[index] for index in sorted(set(map(document.index_of, ids)))]
    if edits := [edit for each in chosen for edit in review_edits(spec, each)]:
        write_text(file, apply_edits(spec.text, edits))
    print_message(f"Reviewed {', '.join(each.id for each in chosen)} in {file}")
