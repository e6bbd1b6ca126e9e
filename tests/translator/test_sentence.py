import pytest

from stlsmith.logic.declarations import Scope, Signal
from stlsmith.translator.english.sentence import Kind, split_sentence
from stlsmith.translator.linking.entries import MAX_ENTRIES, select_entries


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("below 3,000 rpm", [(3000, "rpm")]),
        ("below 3 000 rpm", [(3000, "rpm")]),
        ("under 0,5 bar", [(0.5, "bar")]),
        ("5e-6 A or 2 x 10^3", [(5e-6, "A"), (2000, None)]),
        ("from −40 to +85 °C", [(-40, "°C"), (85, "°C")]),
        ("within ±2%", [(2, "%")]),
        ("5-10 s", [(5, "s"), (10, "s")]),
        ("x - 3", [(3, None)]),
        ("above minus 5 degrees", [(-5, "degrees")]),
        ("T_set minus 2", [(2, None)]),
        ("in [1,100]", [(1, None), (100, None)]),
        ("between 2 and 5 ms", [(2, "ms"), (5, "ms")]),
        ("gear is 3 and 5 s pass", [(3, None), (5, "s")]),
        ("two hundred and fifty milliseconds", [(250, "ms")]),
        ("half an hour", [(0.5, "h")]),
        ("a minute and a half", [(1.5, "min")]),
        ("1 min 30 s", [(90, "s")]),
        ("2 days", [(48, "h")]),
        ("a 5-second window", [(5, "s")]),
        ("9.81 m/s^2 for 3 clock cycles", [(9.81, "m/s^2"), (3, "steps")]),
        ("3 weeks", [(504, "h")]),
        ("5k rpm at 12v", [(5000, "rpm"), (12, "v")]),
        ("the second pump", []),
        ("0x1F", [(31, None)]),
        ("the 3V3 rail of pump_2", []),
    ],
)
def test_numbers_as_written(text, numbers):
    assert [(word.value, word.unit) for word in split_sentence(text) if word.kind is Kind.NUMBER] == numbers


def test_identifiers_are_kept_whole():
    words = split_sentence("imu.ax, q[0], `der(x)` and vehSpeed mustn't rise.")
    assert [word.text for word in words if word.kind is Kind.IDENTIFIER] == ["imu.ax", "q[0]", "der(x)", "vehSpeed"]
    assert [word.text for word in words][-4:] == ["must", "not", "rise", "."]


def test_the_right_signals_are_found_among_thousands():
    signals = [Signal(f"pump{n}_{part}", "real") for n in range(700) for part in ("pressure", "speed", "temp")]
    signals += [Signal("HX", "bool", about="heat exchanger is bypassed"), Signal("cnv_running", "bool")]
    sentence = "If the pump 312 temperature is above 90, bypass the heat exchanger and stop the running conveyor."
    entries = select_entries(split_sentence(sentence), Scope({signal.name: signal for signal in signals}))
    assert len(entries) <= MAX_ENTRIES
    assert {"pump312_temp", "HX", "cnv_running"} <= {entry.name for entry in entries}


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Except as in S3.1.3.1 and Table 4, x is 7 (see 4.2, HLR-12).", [(7, None)]),
        ("5 %/s or 2 percent per minute", [(5, "%/s"), (2, "%/minute")]),
        ("within 1/2 s", [(0.5, "s")]),
        ("within 1:30 min", [(90, "s")]),
        ("below 1.200,5 bar", [(1200.5, "bar")]),
        ("100 p.s.i. or 8'hFF or `0`", [(100, "psi"), (255, None), (0, None)]),
        ("at most DEPTH-1", [(1, None)]),
    ],
)
def test_references_are_no_numbers_and_unusual_numbers_are(text, numbers):
    assert [(word.value, word.unit) for word in split_sentence(text) if word.kind is Kind.NUMBER] == numbers
