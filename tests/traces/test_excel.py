"""Excel workbooks."""

from datetime import datetime, time, timedelta

import openpyxl
import polars as pl
import pytest

from stlsmith import InputError, check, traces
from stlsmith.traces.sources import read_signals

TABLE = [["time", "x [m]", "on", "mode"], [0, 1 / 3, True, "A b"], [0.5, None, False, "A b"], [1, 1e-12, True, "C"]]


@pytest.fixture
def book(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook(write_only=True)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "run.xlsx")
        return tmp_path / "run.xlsx"

    return write


@pytest.mark.parametrize("above", [[], [["Bench 4"], ["Date", datetime(2024, 1, 31)], []]])
@pytest.mark.parametrize("left", [[], [None]])
@pytest.mark.parametrize("others", [{}, {"Notes": [["Operator", "A"], ["Rig", "B"]], "Empty": []}])
def test_a_sheet_reads_like_a_text_file(book, above, left, others):
    run = traces.load(book(**others, Data=[left + row for row in above + TABLE]))
    assert (run.time.tolist(), run.columns["x"].unit, run.columns["mode"].labels) == ([0, 0.5, 1], "m", ("A b", "C"))
    assert [run.columns[name].values.tolist() for name in ("x", "on")] == [[1 / 3, 1 / 3, 1e-12], [1, 0, 1]]


@pytest.mark.parametrize(
    "at",
    [
        lambda s: datetime(2024, 1, 31) + timedelta(0, s),
        lambda s: time(0, 0, int(s), int(s % 1 * 1e6)),
        lambda s: timedelta(0, s),
    ],
)
def test_times_as_excel_holds_them(book, at):
    path = book(Data=[["time", "x"], *([at(seconds), 1] for seconds in (0, 0.5, 1))])
    assert traces.load(path).time.tolist() == [0, 0.5, 1]


def test_an_error_in_a_cell_is_not_held_over(book):
    with pytest.raises(InputError, match=r"run.xlsx, row 4, column 'x': cannot use '#DIV/0!'"):
        check("always(x < 5)", book(Data=[[], ["time", "x"], [0, 1], [1, "#DIV/0!"], [2, 1]]))


def test_sheets_with_a_time_are_merged(book):
    path = book(Front=TABLE, Rear=[["time", "x", "y"], [0, 7, 1], [0.75, 9, 2], [1, 9, 2]])
    assert [signal.name for signal in read_signals(path)] == ["Front.x", "on", "mode", "Rear.x", "y"]
    assert check("always(Rear.x < 8 or on)", path).first_violation == 0.75
    with pytest.raises(InputError, match="'Front.x' or 'Rear.x'"):
        check("always(x < 8)", path)


def test_a_workbook_that_polars_wrote_and_half_of_it(tmp_path):
    pl.DataFrame({"t": [0.0, 0.1], "x": [1.5, 2.0]}).write_excel(path := tmp_path / "run.xlsx")
    assert check("always(x < 2)", path).first_violation == 0.1
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(InputError, match="not a whole Excel workbook"):
        traces.load(path)
