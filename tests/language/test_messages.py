"""What users read, as snapshots to be reviewed as prose."""

from stlsmith.cli.output import diagnostic_text
from stlsmith.logic.diagnostic import apply_edits
from stlsmith.logic.readback import explain, outline
from stlsmith.logic.syntax.parser import parse
from stlsmith.spec import parse_spec

DECLARATIONS = """\
signal speed: real [km/h]
signal wind: real [m/s]
signal brake: bool
signal mode: {OFF, STANDBY, ACTIVE}
const v_max = 130
const T = 100 ms
let cruising = mode == ACTIVE
"""
MISTAKES_WITH_FIXES = [
    "always(brake -> eventually(speed < 1)",
    "always(brake))",
    "always(brake]",
    "always brake -> cruising",
    "always[5s:100ms](brake)",
    "always[0,5)(brake)",
    "always(0, 5)(brake)",
    "always[0..5](brake)",
    "always[0-5s](brake)",
    "always[5s](brake)",
    "always(brake);",
    "always(brake\u200b)",
    "alwasy(brake)",
    "brake untill cruising",
    "always(speed =< 3)",
    "always(sped < 3)",
    "always(Speed < V_MAX)",
    "always(mode == STANBY)",
    "always(mode)",
    "always[0:t](brake)",
    "always(speed => 3)",
    "always(speed <> 3)",
    "always(brake) // why",
    "always(brake == True)",
    "always[0:Inf](brake)",
    "always(speed & 4 != 0 -> brake)",
    "always((speed & 0x0C) == 4)",
    "always((speed & v_max) != 0)",
    "always(if brake then cruising)",
    "always(mean[5s](speed) < 3)",
    "always(sqrt[0:1](speed) < 3)",
    "always(avg[0:1](speed) < 3)",
    "always(mode == if brake then OFF else ACTIV)",
]
OTHER_MISTAKES = [
    "",
    "always(",
    "always(speed > )",
    "always(and brake)",
    "always(brake cruising)",
    "always(speed < 130 km/h)",
    "always(speed < 3,000)",
    "always(speed < 80%)",
    "always(`speed < 3)",
    "always(|speed < 3)",
    "always(q[0] < 3)",
    "always(pow(speed, 2) < 3)",
    "always(sqrt speed < 3)",
    "always(max() < 3)",
    "always(prev(speed, 2) < 3)",
    "always(bit(speed, 64))",
    "always(sin(speed) < 1)",
    "always(count(brake) < 5 [s])",
    "always(if brake then 1 else 2 < speed)",
    "always(speed < 20 % + wind)",
    "always(brake -> ?)",
    "always(speed < ?)",
    "always(rise brake)",
    "always[0:](brake)",
    "always[0:5",
    "always[-1:5](brake)",
    "always[0:5 days](brake)",
    "always[0:2*T](brake)",
    "always[1s:T](brake)",
    "always[0:T s](brake)",
    "always[0:speed](brake)",
    "next[0:1](brake)",
    "always(1 < speed > 3)",
    "always(speed < 1e999)",
    "always(altitude > 3)",
    "always(mode == PARKED)",
    "always(mode == 2)",
    "always(mode > STANDBY)",
    "always(speed)",
    "always(brake > 3)",
    "always(speed == brake)",
    "always(speed < T)",
    "always(speed - wind < 5)",
    "always(speed * T < 3 [V])",
    '"always(brake)"',
]
BAD_DECLARATIONS = [
    "signal a: rael",
    "signal a: {ON, OFF",
    "signal q[0]: real",
    "const a = 3,000",
    "const a =",
    "const a = 1_000",
    "let a := brake",
    "R-1: Brake.\n  stl always(brake)",
    "R-1: Brake.\n  R-2: Stop.",
    'trace "a.csv" time t weeks',
    'trace "a.csv',
    "trace a.csv",
    "let a = not a",
    "let a =",
    "let f(a, a) = a",
    "let f(a b) = a",
    "let rate(a) = a",
    "let f(a) = f(a)",
    "let f(a) = a > sped",
    "const v_max = 131",
    "R-1: Brake. stl: always(brake)",
    "R-1: Brake.\nstl: always(brake)",
    "R-09: Brake.\nR-09: Stop.",
]
READ_BACK = [
    "always(speed <= v_max)",
    "always(rise(brake) and cruising -> eventually[0:T](mode == STANDBY))",
    "always(historically[0:2s](speed > 5) -> always[1s:3s](not brake))",
    "always(brake) -> cruising",
    "always(brake -> cruising)",
    "eventually[0:1](brake)",
    "eventually[0:5](always(abs(speed - 100) < 2))",
    "always[10s:inf](fall(speed > 3) -> once[1s:1s](brake))",
    "brake until[0:2s] speed == 0",
    "always(brake -> (not cruising) unless mode != OFF)",
    "always(brake unless[1:2] cruising)",
    "always(brake <-> (speed < 1) since[0:1min] cruising)",
    "not (brake or cruising and next(brake)) or s_prev(brake)",
    "always(speed - speed[t-1s] < (3 + 4) * 2)",
    "always(brake -> speed <= at(rise(brake), speed) + 1.5)",
    "always(speed == (prev(speed) + 1) % 16)",
    "always(count[0:1h](rise(brake)) <= 6 and duration[1ms:T](speed > 3) < 2)",
    "always(rms[0:10s](rate(speed)) < 3 [m/s^2] or max[since changed(mode)](speed) < mean(speed))",
    "always(speed < (if cruising then v_max else min(wind, 5, 6)) and not bit(speed, 2))",
    "always(?? -> eventually[0:?](age(speed) < ? and time > 2))",
]


def messages(line):
    spec = parse_spec(DECLARATIONS + line)
    assert spec.diagnostics, line
    return "\n".join(diagnostic_text(spec, diagnostic) for diagnostic in spec.diagnostics)


def test_formula_mistakes(snapshot):
    assert "\n\n".join(messages(f"  stl: {formula}") for formula in MISTAKES_WITH_FIXES + OTHER_MISTAKES) == snapshot


def test_declaration_mistakes(snapshot):
    assert "\n\n".join(map(messages, BAD_DECLARATIONS)) == snapshot


def test_every_quick_fix_mends_its_mistake():
    for formula in MISTAKES_WITH_FIXES:
        text = f"{DECLARATIONS}  stl: {formula}"
        before = parse_spec(text).diagnostics
        assert before[0].fixes, formula
        for fix in before[0].fixes:
            assert len(parse_spec(apply_edits(text, fix.edits)).diagnostics) == len(before) - 1, formula


def test_read_back(snapshot):
    scope = parse_spec(DECLARATIONS).scope
    readings = []
    for text in READ_BACK:
        points = [f"{'  ' * line.depth}- {line.text}" for line in outline(parse(text), scope)]
        readings.append("\n".join([text, explain(parse(text), scope), *points]))
    assert "\n\n".join(readings) == snapshot
