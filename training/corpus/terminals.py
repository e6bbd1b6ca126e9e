"""What each terminal of the frames expands to."""

from __future__ import annotations

from . import spelling
from .amounts import Amounts
from .cast import Cast
from .frames import Phrase, Terminal
from .switching import action, participle, state

_COMPARATIVES = {
    "degC": ("hotter", "colder"), "km/h": ("faster", "slower"), "m/s": ("faster", "slower"),
    "rpm": ("faster", "slower"), "kg": ("heavier", "lighter"), "m": ("further", "closer"), "s": ("longer", "shorter"),
}  # fmt: skip


def terminals(cast: Cast) -> dict[str, Terminal]:
    rng, amounts = cast.rng, Amounts(cast)
    return {
        "actor": lambda: Phrase("the " + rng.choice([*cast.domain.actors, "system", "controller"])),
        "topic": lambda: Phrase(rng.choice(rng.choice(cast.domain.concepts).phrases)),
        "real": lambda: cast.real(cast.pick("real")),
        "bare_real": lambda: _without_article(cast.real(cast.pick("real"))),
        "peer": lambda: cast.real(cast.pick("real", cast.unit)),
        "constant": lambda: cast.constant(cast.unit or None),
        "unitless": cast.drop_unit,
        "more": lambda: Phrase(_COMPARATIVES.get(cast.unit, ("higher",))[0]),
        "less": lambda: Phrase(_COMPARATIVES.get(cast.unit, ("lower",))[-1]),
        "number": lambda: amounts.number(rng.choices((spelling.amount(rng), 0, -spelling.amount(rng)), (30, 1, 1))[0]),
        "size": lambda: amounts.number(spelling.amount(rng)),
        "low": amounts.lower_limit,
        "high": lambda: amounts.number(round(amounts.low + spelling.amount(rng), 1)),
        "factor": lambda: spelling.spell_number(rng.choice((1.1, 1.5, 3, 4, 0.8)), rng),
        "percent": lambda: amounts.percent(0),
        "percent_more": lambda: amounts.percent(100),
        "time": amounts.time,
        "time_value": amounts.time_value,
        "per_time": amounts.per_time,
        "tally": lambda: spelling.spell_number(rng.randint(3, 16), rng),
        "early": amounts.early,
        "late": lambda: amounts.duration(round(amounts.low + spelling.amount(rng), 1)),
        "thing": cast.thing,
        "it": lambda: Phrase(cast.switch.mention),
        "flag": cast.flag,
        "adjective": lambda: state(cast, "adjectives", "{}"),
        "same_adjective": lambda: state(cast, "adjectives", "{}", cast.switch.last_side),
        "state_verb": lambda: state(cast, "state_verbs", "~{}"),
        "change_verb": lambda: state(cast, "change_verbs", "~{}"),
        "change_noun": lambda: state(cast, "nouns", "{}"),
        "action": lambda: action(cast),
        "participle": lambda: participle(cast),
        "event": cast.event,
        "an_event": cast.an_event,
        "mode": cast.mode,
        "new_mode": lambda: Phrase("", cast.mode().formula),
        "value": cast.value,
    }


def _without_article(phrase: Phrase) -> Phrase:
    return Phrase(phrase.text.removeprefix("the "), phrase.formula)
