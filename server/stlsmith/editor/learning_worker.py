"""The learner's process: one task on standard input, whose closing means stop; progress and the answer on output."""

from __future__ import annotations

import os
import pickle
import threading
from collections.abc import Callable

from stlsmith.editor.edits import FORMULA_LEAD
from stlsmith.editor.learning import Answer, Choice, Task
from stlsmith.editor.learning_plot import plot_classes
from stlsmith.editor.streams import take_standard_streams
from stlsmith.errors import InputError
from stlsmith.learner.api import read_sources
from stlsmith.learner.limit import TimeLimit
from stlsmith.learner.run import learn_from


def main() -> None:
    incoming, output = take_standard_streams()

    def send(message: object) -> None:
        pickle.dump(message, output)
        output.flush()

    with open(incoming, "rb", closefd=False) as requests:
        task = pickle.load(requests)
    try:
        send(_answer(task, incoming, send))
    except InputError as error:
        send(InputError(str(error)))


def _answer(task: Task, incoming: int, send: Callable[[object], None]) -> Answer:
    limit = TimeLimit(task.options.timeout)
    traces = read_sources(task.sources, task.scope.signals)

    def stop_when_input_closes() -> None:
        os.read(incoming, 1)
        limit.stop.set()

    threading.Thread(target=stop_when_input_closes, daemon=True).start()
    learned = learn_from(traces, task.options, limit, send)
    choices = []
    for found in sorted(learned.alternatives, key=lambda alternative: alternative.node != learned.node):
        english = found.english(task.scope)
        choices.append(
            Choice(
                formula=found.formula,
                english=english,
                size=found.size,
                loss=found.loss,
                errors=len(found.misclassified),
                minimal=found.minimal,
                misclassified=found.misclassified,
                plot=plot_classes(found, english, traces),
                insert_text=f"{english}\n{FORMULA_LEAD}{found.formula}\n",
            )
        )
    scope_of_proof = (
        [f"Minimal means among {learned.minimal_among}."] if any(choice.minimal for choice in choices) else []
    )
    return Answer(choices, " ".join([*learned.notes, *scope_of_proof]) or None)


if __name__ == "__main__":
    main()
