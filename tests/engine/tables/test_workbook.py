import io
import random
import re
import zipfile
from contextlib import suppress
from datetime import date, datetime

import numpy as np
import pytest

from engine.errors import InputError
from engine.tables import limits
from engine.tables.account import aside_in_words
from engine.tables.reading import Reading, preview_file, read_table

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx_cell(place, value):
    if isinstance(value, date):
        return f'<c r="{place}" s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{int(value)}</v></c>'
    if not isinstance(value, str):
        return f'<c r="{place}"/>' if value is None else f'<c r="{place}"><v>{value}</v></c>'
    if value.startswith("#"):
        return f'<c r="{place}" t="e"><v>{value}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'


def xlsx_parts(sheets, extra=""):
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="r{n}" Type="{OFFICE}/worksheet" Target="worksheets/sheet{n}.xml"/>'
        for n in range(1, len(sheets) + 1)
    )
    root = f'<Relationship Id="r" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
    parts = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    }
    for n, rows in enumerate(sheets.values(), 1):
        xml = "".join(
            f'<row r="{r}">{"".join(xlsx_cell(f"{chr(65 + c)}{r}", value) for c, value in enumerate(row))}</row>'
            for r, row in enumerate(rows, 1)
        )
        parts[f"xl/worksheets/sheet{n}.xml"] = f"<worksheet><sheetData>{xml}{extra}</sheetData></worksheet>"
    return parts


def ods(rows):
    sheet = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:body>{sheet}</office:body></office:document-content>",
        }
    )


def ods_row(cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


def ods_gap(repeats):
    return f'<table:table-cell table:number-columns-repeated="{repeats}"/>'


ODS_NAME = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
ODS_NUMBER = '<table:table-cell office:value-type="float" office:value="1.286"/>'
SALES = [
    [],
    [None, "Sales"],
    [None, "day", "paid", "amount"],
    [None, date(2026, 3, 4), True, 1.286],
    [None, date(2026, 3, 5), False, "2,5"],
    [None, date(2026, 3, 6), True, "#DIV/0!"],
    [None, "Total", None, 3.786],
]
BOOK = {"Read me": [["Made by the till"]], "Sales": SALES, "Costs": [["cost"], [7], [8]]}


def saved(folder, data, name="book.xlsx"):
    (folder / name).write_bytes(data)
    return folder / name


def test_the_first_sheet_with_a_table_is_read_with_its_types(tmp_path):
    preview = preview_file(saved(tmp_path, zipped(xlsx_parts(BOOK))))
    table = preview.table
    assert (preview.sheet, preview.header_row, table.row_number(0)) == ("Sales", 3, 4)
    np.testing.assert_array_equal(table.column("amount").numbers(), [1.286, 2.5, np.nan])
    assert table.column("paid").yes_no().values.tolist() == [1, 0, 1]
    assert table.column("day").dates()[0].item() == datetime(2026, 3, 4)


def test_a_sheet_is_chosen_by_name_whatever_the_file_is_called(tmp_path):
    path = saved(tmp_path, zipped(xlsx_parts(BOOK)), "export.xls")
    assert preview_file(path).sheets == tuple(BOOK)
    assert read_table(path, Reading(sheet="costs")).to_columns() == {"cost": [7, 8]}
    with pytest.raises(InputError, match='Did you mean "Costs"'):
        read_table(path, Reading(sheet="Cost"))


def test_formatting_far_from_the_table_is_harmless(tmp_path):
    far = f'<row r="1048576">{xlsx_cell("XFD1048576", None)}</row>'
    assert read_table(saved(tmp_path, zipped(xlsx_parts(BOOK, far)))).rows == 3
    rows = ods_row(ODS_NAME + ods_gap(16383)) + ods_row(ODS_NUMBER, 2) + ods_row(ods_gap(16384), 1_048_000)
    assert read_table(saved(tmp_path, ods(rows), "book.ods")).to_columns() == {"x": [1.286, 1.286]}


@pytest.mark.parametrize(
    "data",
    [
        zipped(xlsx_parts(BOOK, f'<row r="1048576">{xlsx_cell("XFD1048576", 1)}</row>')),
        ods(ods_row(ODS_NAME) + ods_row(ods_gap(1), 1_000_000) + ods_row(ods_gap(90) + ODS_NUMBER)),
        ods(ods_row(ODS_NUMBER * 1000, 1_000_000)),
    ],
    ids=["xlsx", "ods", "repeated ods"],
)
def test_a_sheet_that_spans_too_many_cells_is_refused(tmp_path, data):
    with pytest.raises(InputError, match="the limit is 20,000,000"):
        read_table(saved(tmp_path, data))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to"):
        read_table(saved(tmp_path, zipped(xlsx_parts(BOOK) | {"xl/sharedStrings.xml": " " * 100_000})))


@pytest.mark.parametrize(
    "data", [zipped(xlsx_parts(BOOK))[:500], zipped({"a.txt": "a"}), b"\xd0\xcf\x11\xe0" + bytes(600)]
)
def test_a_damaged_workbook_is_refused(tmp_path, data):
    with pytest.raises(InputError, match="damaged"):
        read_table(saved(tmp_path, data))


def test_random_damage_gives_a_table_or_a_message(tmp_path):
    chance, read = random.Random(1), 0
    for attempt in range(200):
        parts = xlsx_parts(BOOK)
        name = chance.choice(list(parts))
        data = bytearray(parts[name].encode() if attempt % 2 else zipped(parts))
        data[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(InputError):
            read += bool(read_table(saved(tmp_path, zipped(parts | {name: data}) if attempt % 2 else data)).names)
    assert 0 < read < 200


@pytest.mark.parametrize("prefix", ["", "x:"])
@pytest.mark.parametrize("stretch", [1, 2500, 7000])
def test_a_long_sheet_read_in_stretches_keeps_every_cell_in_its_place(tmp_path, monkeypatch, stretch, prefix):
    monkeypatch.setattr("engine.tables.stretches.STRETCH_BYTES", stretch)
    rows = [[n if n < 20 else None, date(2024, 1, 1 + n % 28), n + 0.5, "late" if n == 90 else None] for n in range(99)]
    gap = [[None] * 4] * 60
    parts = xlsx_parts({"About": [["Read me"]], "Data": [[], ["id", "day", "size"], *rows[:50], *gap, *rows[50:]]})
    name = "xl/worksheets/sheet2.xml"
    parts[name] = re.sub("</?", lambda tag: tag[0] + prefix, parts[name])
    (path := tmp_path / "long.xlsx").write_bytes(zipped(parts))
    table = read_table(path)
    assert table.names == ("id", "day", "size", "Column 4")
    expected = [["" if cell is None else cell for cell in column] for column in zip(*rows, strict=True)]
    assert list(table.to_columns().values()) == expected
    assert [table.row_number(row) for row in (0, 49, 50, 98)] == [3, 52, 113, 161]


def edited(folder, rows, old, new):
    parts = xlsx_parts({"Data": rows})
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)
    return saved(folder, zipped(parts))


@pytest.mark.parametrize("stretch", [1, 10**6])
def test_a_merged_label_fills_its_rows_and_a_merged_amount_counts_once(tmp_path, monkeypatch, stretch):
    monkeypatch.setattr("engine.tables.stretches.STRETCH_BYTES", stretch)
    rows = [
        [],
        [None, "year", "shop", "x", "paid"],
        [None, 2025, "A", 1, 50],
        [None, None, None, 2],
        [None, 2026, "B", 4, 7],
    ]
    merges = "".join(f'<mergeCell ref="{name}3:{name}4"/>' for name in "BCE")
    table = read_table(edited(tmp_path, rows, "</sheetData>", f"</sheetData><mergeCells>{merges}</mergeCells>"))
    expected = {"year": [2025, 2025, 2026], "shop": ["A", "A", "B"], "x": [1, 2, 4], "paid": [50, "", 7]}
    assert table.to_columns() == expected


def test_hidden_rows_are_mentioned_and_can_be_left_out(tmp_path):
    path = edited(tmp_path, [["x"], [1], [500], [3]], '<row r="3">', '<row r="3" hidden="1">')
    everything, visible = read_table(path), read_table(path, Reading(visible_only=True))
    assert (everything.rows, aside_in_words(everything)) == (3, "Included 1 row that the sheet hides.")
    assert (visible.to_columns(), aside_in_words(visible)) == ({"x": [1, 3]}, "Left out 1 row that the sheet hides.")


@pytest.mark.parametrize("read", ["numbers", "labels", "dates", "yes_no"])
def test_a_formula_with_no_saved_value_stops_only_its_own_column(tmp_path, read):
    table = read_table(edited(tmp_path, [["x", "y"], [1, 0], [2, 0]], "<v>0</v>", "<f>A2*2</f><v/>"))
    assert table.column("x").numbers().tolist() == [1, 2]
    with pytest.raises(InputError, match='Row 2 of "y" is a formula'):
        getattr(table.column("y"), read)()


def test_a_duration_is_a_number_of_seconds(tmp_path):
    parts = xlsx_parts({"Data": [["wait"], [1.5], [0.125]]})
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace('"14"', '"46"')  # [h]:mm:ss
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace("><v>", ' s="1"><v>')
    assert read_table(saved(tmp_path, zipped(parts))).column("wait").numbers().tolist() == [129_600, 10_800]


def test_a_zip_whose_time_stamps_disagree_is_read(tmp_path):
    data = bytearray(zipped(xlsx_parts(BOOK)))
    data[10] ^= 1  # the first member's own time of day
    assert read_table(saved(tmp_path, bytes(data))).rows == 3


def test_an_ods_sheet_has_merged_cells_and_hidden_rows_too(tmp_path):
    def text(word, more=""):
        return ODS_NAME.replace(">x<", f">{word}<").replace("office:value-type", f"{more} office:value-type")

    merged = text("A", 'table:number-rows-spanned="2" table:number-columns-spanned="1"')
    hidden = ods_row(text("B") + ODS_NUMBER).replace("<table:table-row", '<table:table-row table:visibility="filter"')
    rows = [text("shop") + ODS_NAME, merged + ODS_NUMBER, "<table:covered-table-cell/>" + ODS_NUMBER]
    table = read_table(saved(tmp_path, ods("".join(map(ods_row, rows)) + hidden), "book.ods"))
    assert (table.to_columns()["shop"], table.source.hidden_rows) == (["A", "A", "B"], 1)
