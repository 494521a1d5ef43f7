from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter

from tests.support.tables import tables_of, write_csv

YEAR = date.today().year


def column_of(read, header, *cells):
    return read("\n".join([f"Who;{header}", *(f"p{n};{cell}" for n, cell in enumerate(cells))]) + "\n")


def as_written(file, name):
    return [
        value for (value,) in file.tables.query(f"SELECT {file.column(name).as_written()} FROM data").rows
    ]


def test_one_offset_stays_as_written(read):
    file = column_of(read, "At", "2024-01-31T23:30:00-08:00", "2024-02-01 00:10 PST")
    assert file.values("At") == [datetime(2024, 1, 31, 23, 30), datetime(2024, 2, 1, 0, 10)]
    assert (file.column("At").utc_offset, file.column("At").clock_shifts) == (-480, ())
    assert "UTC−08:00" in file.note("time_zone").message


def test_several_zones_become_utc(read):
    file = column_of(
        read, "At", "2024-01-31T23:30:00-08:00", "2024-02-01T07:30:00Z", "2024-02-01 13:00 +0530"
    )
    assert set(file.values("At")) == set(as_written(file, "At")) == {datetime(2024, 2, 1, 7, 30)}
    assert "several time zones" in file.note("time_zone").message


def test_neighbouring_zones_are_not_summer_time(read):
    file = column_of(read, "At", *(f"2024-03-0{day} 12:00:00+0{day % 2 + 1}" for day in range(1, 7)))
    assert file.column("At").utc_offset == 0


def test_summer_time_keeps_both_the_moment_and_the_day(read):
    cells = [
        "2024-01-31T23:30:00+01:00",
        "2024-07-01T00:30:00+02:00",
        "2024-10-27T02:30:00+02:00",
        "2024-10-27T02:30:00+01:00",
    ]
    file = column_of(read, "At", *cells)
    stored, moments = file.values("At"), list(map(datetime.fromisoformat, cells))
    assert [value - stored[0] for value in stored] == [moment - moments[0] for moment in moments]
    assert as_written(file, "At") == [moment.replace(tzinfo=None) for moment in moments]


def test_columns_in_different_zones_subtract(read):
    file = read("Id,Opened,Closed\na,2024-01-31 23:30 -0800,2024-02-01T08:30:00Z\n")
    assert file.tables.query("SELECT Closed - Opened FROM data").rows == [(timedelta(hours=1),)]
    assert as_written(file, "Closed") == [datetime(2024, 2, 1, 8, 30)]


def test_files_at_different_offsets_meet_in_utc(tmp_path):
    cells = {"a": "2024-01-31T09:00:00-08:00", "b": "2024-01-31T17:00:00Z", "c": "2024-01-31 17:00"}
    paths = [write_csv(tmp_path / f"{name}.csv", [["Id", "At"], ["x", at]]) for name, at in cells.items()]
    tables = tables_of(tmp_path, *paths)
    assert [table.columns[1].utc_offset for table in tables] == [-480, 0, None]
    moments = {tables.query(f"SELECT {t.columns[1].in_utc()} FROM {t.sql}").rows[0] for t in tables}
    assert moments == {(datetime(2024, 1, 31, 17),)}


@pytest.mark.parametrize(
    ("header", "years"),
    [
        ("Date of Birth", [YEAR - 98, YEAR - 78, YEAR - 20]),
        ("Col", [YEAR - 81, YEAR - 78, YEAR - 64]),
        ("Built", [YEAR - 80, YEAR - 30, YEAR - 1]),
        ("Date", [YEAR - 1, YEAR + 1, YEAR + 8]),
        ("Maturity", [YEAR + 20, YEAR + 30]),
        ("End", [YEAR - 41, YEAR - 2]),
        ("Month", list(range(YEAR, YEAR + 35, 5))),
    ],
)
def test_the_century_of_two_digit_years(read, header, years):
    file = column_of(read, header, *(f"25/03/{year % 100:02}" for year in years))
    assert [value.year for value in file.values(header)] == years


def test_a_date_with_a_remark(read):
    file = column_of(read, "Date", "03/24/2025 as of 03/21/2025", "03/25/2025*", "03/26/2025 (est.)")
    assert file.values("Date") == [date(2025, 3, day) for day in (24, 25, 26)]


@pytest.mark.parametrize(
    ("header", "cells", "hours"),
    [
        ("Duration", ["08:00:00", "00:45:00"], [8, 0.75]),
        ("X", ["2h", "0.5h", "1h 30m", "45m", "PT1H15M", "1h30"], [2, 0.5, 1.5, 0.75, 1.25, 1.5]),
        ("X", ["2h", "3h"], [2, 3]),
        ("X", ["2 hours", "30 min", "0,5 Std"], [2, 0.5, 0.5]),
        ("X", ["2 hrs", "1 hour"], [2, 1]),
        ("X", ["-0:30", "37:30", "1.02:00:00"], [-0.5, 37.5, 26]),
        ("Time", ["1:15", "0:30", "2:45"], [1.25, 0.5, 2.75]),
        ("Hours", ["7:30", "8", "7.25"], [7.5, 8, 7.25]),
        ("Length (mm:ss)", ["7:30", "90:00"], [0.125, 1.5]),
    ],
)
def test_durations_are_hours(read, header, cells, hours):
    file = column_of(read, header, *cells)
    assert (file.values(header), file.column(header).unit) == (hours, "h")


@pytest.mark.parametrize(
    ("header", "cells", "last"),
    [
        ("Time", ["08:00:00", "13:45:00"], time(13, 45)),
        ("Time", ["00:01", "00:02", "00:03"], time(0, 3)),
        ("Break start", ["1:15", "0:30", "2:45"], time(2, 45)),
        ("End", ["17:00", "24:00"], time(0)),
        ("Heure", ["9h", "14h30"], time(14, 30)),
        ("Hours", ["9:00 AM", "1:00 PM"], time(13)),
    ],
)
def test_times_of_day_stay_times(read, header, cells, last):
    assert column_of(read, header, *cells).values(header)[-1] == last


def test_metres_and_pencils_are_not_durations(read):
    file = read("Item,Size,Grade\nRope,45m,2H\nHose,10m,4H\n")
    assert file.rows == [("Rope", "45m", "2H"), ("Hose", "10m", "4H")]


def test_an_end_less_a_start_is_a_duration_under_any_header(read):
    file = read("Kuka,Alku,Loppu,Kesto\nAnn,08:00,16:30,08:30\nBo,22:00,06:00,08:00\n")
    assert file.rows[0] == ("Ann", time(8), time(16, 30), 8.5)


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("Who,Mon,Tue,Total\nAnn,8:30,8:00,16:30\nBo,7:45,,7:45\n", [8.5, 8, 16.5]),
        ("Who,In,Out,Break,Net\nAnn,8:00,17:00,0:30,8:30\n", [time(8), time(17), 0.5, 8.5]),
        ("Who,Hours,Clock In,Clock Out\nAnn,8:30,9:00,17:30\n", [8.5, time(9), time(17, 30)]),
    ],
)
def test_a_timesheets_own_sums_tell_its_durations(read, content, first):
    assert list(read(content).rows[0][1:]) == first


def test_three_days_of_january_in_a_european_file(read):
    file = column_of(read, "Date", "02/01/2024", "03/01/2024", "04/01/2024")
    assert file.values("Date") == [date(2024, 1, day) for day in (2, 3, 4)]


def test_excels_elapsed_format_is_a_duration(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Who", "A", "B", "C"])
        for row, hours in enumerate((8, 7.5), 1):
            sheet.write(row, 0, f"p{row}")
            for column, shown in enumerate(("h:mm", "[h]:mm", 46), 1):
                sheet.write(row, column, (hours + (column == 1)) / 24, book.add_format({"num_format": shown}))
    assert read(tmp_path / "t.xlsx").rows[1] == ("p2", time(8, 30), 7.5, 7.5)


@pytest.mark.parametrize(
    ("header", "cells", "days", "last"),
    [
        ("Time", "09:15:00", ("02/01", "02/03", "02/07"), "2025-02-07"),
        ("Time", "09:15:00", ("01/02", "01/03", "01/07"), "2025-01-07"),
        ("Team", "North", ("01/02", "01/03", "01/07"), "2025-07-01"),
        ("Zone,Currency", "PST,USD", ("02/03", "03/03", "07/03"), "2025-07-03"),
        ("Zone,Currency", "PST,GBP", ("02/03", "03/03", "07/03"), "2025-03-07"),
    ],
)
def test_the_other_columns_settle_the_order_of_dates(read, header, cells, days, last):
    rows = "".join(f"{day}/2025,{cells},{n * n + 4}\n" for n, day in enumerate(days))
    assert str(read(f"Date,{header},Amount\n{rows}").values("Date")[-1]) == last


def test_a_zone_that_cannot_be_told_is_named_only_beside_another(read):
    alone = ("2024-01-31 10:00 IST", "2024-02-01 11:30 IST")
    assert not [note for note in column_of(read, "At", *alone).main.notes if note.kind == "time_zone"]
    notes = column_of(read, "At", *alone, "2024-02-01 09:00 PST").main.notes
    assert ["zone IST" in note.message for note in notes if note.severity == "warning"] == [True]
