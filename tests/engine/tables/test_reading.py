import json
import os

import numpy as np
import pytest

from engine.errors import InputError
from engine.project.stored_tables import restored_table, stored_table
from engine.tables import limits
from engine.tables.account import aside_in_words
from engine.tables.notation import AmbiguityError
from engine.tables.reading import Reading, preview_text, read_table, read_text, reloaded, with_reading
from engine.tables.sources import add_rows


def saved(folder, content):
    path = folder / "data.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(tmp_path, encoding, line_end):
    text = line_end.join(["Ort;Größe", "Köln;1,5 €", "Bern;2"])
    table = read_table(saved(tmp_path, text.encode(encoding)))
    assert (table.column("größe").numbers().tolist(), table.column("ort").cell(0)) == ([1.5, 2], "Köln")


@pytest.mark.parametrize(
    "text",
    [
        "x\n1.5\n2\n4",
        "x\n1,5\n2\n4,0",
        "x\n1,5\n2,0\n4,0",
        'x\n"1,5"\n\n2\n4\n',
        "Weights in March\nx\n1.5\n2\n4\nSource: the scales in hall 2",
        "Weights, March\n\nx\nkg\n1,5\n2\n4",
        "sep=;\r\nid;x\r\na;1,5\r\nb;2\r\nc;4",
        "Sales\n\nx\n1.5\n2\n4",
        "Sales, March\nshop, town;x\na;1,5\nb;2,0\nc;4,0",
        "id,x\na,1.5\nb,2\nc,4\nMean,2.5\nMin,1.5\nMax,4",
        "id,x\nAnn,1.5\nMin,2\nMax,4",
        "id|x\na|1.5\nb|2\nc|4",
        'id, x \n "a, b" , 1.5\nb , 2\nc , 4',
        "tags,x\na;b,1.5\nc;d,2\ne;f,4",
        "Sales, March\nid;x\na;1,5\nb;2,0\nc;4,0",
        ",,,\n,Sales,,\n,id,x,\n,a,1.5,\n,,,\n,b,2,\n,c,4,\n,,,",
        "Sales, 2026\nid,x\na,1.5\nb,2\nc,4",
        "Shop,North\nYear,2026\nid,x,y\na,1.5,1\nb,2,1\nc,4,1",
        "Report:,Sales\nRows:,3\nid,x\na,1.5\nb,2\nc,4",
        "Report,Sales\nRows,3\n\nid,x\na,1.5\nb,2\nc,4",
        "Exported,2026-02-01\nday,id,x\n2026-01-01,a,1.5\n2026-01-02,b,2\n2026-01-03,c,4",
        "# made by the till, version 2\nid,x\na,1.5\nb,2\nc,4",
        "```csv\nid,x\na,1.5\nb,2\nc,4\n```",
        "Who,Measured,\nid,x,y\na,1.5,1\nb,2,1\nc,4,1",
        "id,x,y\n,kg,[m/s]\na,1.5,1\nb,2,1\nc,4,1",
        "id,x\na,1.5\nb,2\nc,4\nTotal,7.5\nAverage,2.5\n\nNote: rounded, and not final",
        "id,x\na,1.5\nb,2\nc,4\n,7.5",
        "id,x\na,1.5\nb,2\nc,4\nAll shops,7.5",
        "id,x\nTotal,7.5\na,1.5\nb,2\nc,4",
        "id,x\na,1.5\na,2\na Total,3.5\nb,4\nb Total,4\nGrand Total,7.5",
        "id,x\na,1.5\nb,2\nTotal Energies,4",
        "id,x\na,1.5\nid,x\nb,2\nc,4",
        ",x\n0,1.5\n1,2\n2,4",
        "x,,id,id\n1.5,u,a,a\n2,v,b\n4",
        'id,x\n"two\nlines",1.5\nb,2\nc,4',
        'id,x\n5" nail,1.5\n"Big" Joe,2\nc,4',
        "x,2024,2025\n1.5,7,8\n2,7,9\n4,1,1",
        "no,y,x\n1,3,1.5\n2,3,2\n3,3,4",
    ],
)
def test_the_table_is_found_in_an_untidy_file(text):
    assert read_text(text).column("x").numbers().tolist() == [1.5, 2, 4]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,7\n2,8", ("Column 1", "Column 2"), 2),
        ("yes\nno\nyes", ("Column 1",), 3),
        ("H\nT\nH", ("Column 1",), 3),
        ("bought\nleft\nbought", ("bought",), 2),
        ("Coin tosses\n\nside\nH\nT\nH", ("side",), 3),
        ("side\nH\n\nT\nH", ("side",), 3),
        ("region,2024,2025\nNorth,3,4", ("region", "2024", "2025"), 1),
        ("Title\nshop,result\na,won\nb,lost\nc,", ("shop", "result"), 3),
        ("shop,sold\na,NA\nb,\nc,3\nd,", ("shop", "sold"), 4),
        ("shop,sold\na,pending\nb,2\nc,3\nd,oops", ("shop", "sold"), 4),
        ("sold\n1O\n2\n3\n4O", ("sold",), 4),
        ("a,b\n1\n2\n3", ("a", "b"), 3),
        ("name\nSmith, Ann\nDoe, Jo", ("name",), 2),
        ("Weight, kg\n1.5\n2.5", ("Weight, kg",), 2),
        ("a,b\nx,1\ny,2\n\nz,oops\nw,3\nv,4", ("a", "b"), 5),
        ("answer\nyes\nno\nI do not know", ("answer",), 3),
        ("cause,remark\nprice,\nsize,odd\nprice,\nOther or not known,", ("cause", "remark"), 4),
        ("who,a,b,c\nAnn,x,y,z\nBob,,,\nCy,,,\nDi,,,\nEd,,,", ("who", "a", "b", "c"), 5),
        ("g,n\nA,1\nB,0\nA,1\n,2", ("g", "n"), 4),
        ("who,,town\nAnn,won,Rome\nBob,won,Oslo", ("who", "Column 2", "town"), 2),
        ("a,b\n", ("a", "b"), 0),
        ("when\nMarch 3, 2026\nMarch 4, 2026", ("when",), 2),
        ("firm,x\nTotal,3\nShell,2\nTotal,9\nShell,4\nTotal,1", ("firm", "x"), 5),
    ],
)
def test_no_observation_is_taken_for_a_header_or_a_note(text, names, rows):
    table = read_text(text)
    assert (table.names, table.rows) == (names, rows)


def test_the_preview_tells_what_was_set_aside_and_rows_keep_their_numbers():
    preview = preview_text("Sales\n\nshop,sold,area\n,units,m²\na,1,5\n\nb,1O,6\nTotal,11,11\nSource: tills,,")
    aside = [(row.row_number, row.reason) for row in preview.table.source.aside]
    assert aside == [(1, "title"), (4, "units"), (8, "total"), (9, "note")]
    assert (preview.header_row, preview.separator, preview.top_rows[0]) == (3, ",", ["Sales"])
    with pytest.raises(InputError, match='Row 7 of "sold" holds "1O"'):
        preview.table.column("sold").numbers()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("id\tx\ty\na\t1,286\t0,5", 1.286),
        ("id\tx\ty\na\t1,286\t0.5", 1286),
        ("id;x;y\na;1.286;0,5", 1286),
        ("id\tx\na\t1.286", 1.286),
        ('id,x\na,"1,286"', 1286),
    ],
)
def test_the_file_settles_a_mark_that_its_column_does_not(text, value):
    assert read_text(text).column("x").numbers().tolist() == [value]


@pytest.mark.parametrize("text", ["id\tx\na\t1,286", "id;x\na;1.286", "id;x\na;1,286", "x\n1,286"])
def test_an_ambiguous_mark_is_asked_about_once(text):
    table = read_text(text)
    with pytest.raises(AmbiguityError) as caught:
        table.column("x").numbers()
    for choice in caught.value.choices:
        settled = with_reading(table, Reading(**{caught.value.key: choice.value}))
        assert settled.column("x").numbers().tolist() == [float(choice.label)]
        assert settled.key != table.key


def test_a_stated_mark_spares_a_column_that_plainly_has_the_other():
    table = read_text("a;b;c\n1,286;2.5;1,286\n2;3;2.5", Reading(decimal=","))
    assert (table.column("a").numbers()[0], table.column("b").numbers()[0]) == (1.286, 2.5)
    assert 'Row 3 of "c" holds "2.5"' in table.column("c").problem().message


def test_the_user_can_correct_the_reading():
    text = "a b c\nid x day\n9999 9999.0 03/04/2024\n2 -1 04/04/2024"
    reading = Reading(header_row=2, separator=" ", day_first=False, missing={"X": (9999,)}, types={"id": "text"})
    table = read_text(text, reading)
    np.testing.assert_array_equal(table.column("x").numbers(), [np.nan, -1])
    assert (table.column("id").kind, table.column("id").labels().names) == ("text", ("9999", "2"))
    assert table.column("day").dates()[0] == np.datetime64("2024-03-04")
    assert read_text("a,b\nc,d", Reading(header_row=0)).rows == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n,,\n", "is empty"),
        ("id,x\na,1\nb,1,200\nc,3", "Row 3 .* more cells"),
        ('id,x\na,1\n"b,2\nc,3\n', "Row 3 .* quotation mark"),
        ('id,x\n"a,1\nb,2\n"c,3\n', "Row 2 .* quotation mark"),
        (bytes(range(256)), "not a table"),
        ("<html><table>", "not a table"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(tmp_path, content))


def test_a_needed_name_that_heads_two_columns_is_refused():
    with pytest.raises(InputError, match="heads columns 1 and 3"):
        read_text("x,y,x\n1,2,3").column("x")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "gone.csv")


def test_files_past_the_limits_are_refused(tmp_path):
    os.truncate(path := saved(tmp_path, "x"), limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 1,000,000,000"):
        read_table(path)
    for text in ("a," * 20_000, "a," * 10_000 + "\n1" * 20_000, "x\n" + "1," * 2_000_000):
        with pytest.raises(InputError, match="the limit is"):
            read_table(saved(tmp_path, text))


def test_progress_rises_and_can_cancel(tmp_path):
    path, shares = saved(tmp_path, "x,y\n" + "1234567,7654321\n" * 50_000), []
    assert read_table(path, progress=shares.append).rows == 50_000
    assert shares == sorted(shares) and len(shares) > 3 and shares[-1] == 1

    def cancel(share):
        if share > 0.2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        read_table(path, progress=cancel)


def test_reloading_brings_new_rows_under_the_same_id(tmp_path):
    table = read_table(saved(tmp_path, "x\n1,286\n"), Reading(decimal=","))
    saved(tmp_path, "x\n1,286\n2,104\n")
    fresh = reloaded(table.with_cell(0, "x", 5))
    assert (fresh.id, fresh.edited, fresh.column("x").numbers().tolist()) == (table.id, False, [1.286, 2.104])


@pytest.mark.parametrize("text", ["shop\tx\na\t1.200 €\nb\t1.350 €", "shop\tx\na\t1.200\nb\t950\nc\t870"])
def test_a_point_in_money_or_among_hundreds_may_mark_thousands(text):
    with pytest.raises(AmbiguityError):
        read_text(text).column("x").numbers()


def test_any_row_can_be_left_out_and_still_counts_towards_a_total():
    table = read_text("shop,x\na,120\ntest,215\nb,330\nc,95\nSkupaj,760", Reading(leave_out=(3,)))
    assert table.column("x").numbers().tolist() == [120, 330, 95]
    assert aside_in_words(table) == "Read row 6 as a total, and not as data. Left out row 3, as you chose."
    assert read_text("id,x\na,1\nb,1,200\nc,3", Reading(leave_out=(3,))).rows == 2


def test_a_row_that_was_left_out_is_followed_when_the_file_changes(tmp_path):
    table = read_table(saved(tmp_path, "shop,x\na,1\ntest,99\nb,2\n"), Reading(leave_out=(3,)))
    saved(tmp_path, "shop,x\nnew,7\na,1\ntest,99\nb,2\n")
    moved = reloaded(table)
    assert (moved.column("x").numbers().tolist(), moved.source.reading.leave_out) == ([7, 1, 2], (4,))
    saved(tmp_path, "shop,x\nnew,7\na,1\nb,2\n")
    assert reloaded(moved).rows == 3


def test_a_saved_project_knows_a_left_out_row_again_without_its_text(tmp_path):
    table = read_table(saved(tmp_path, "shop,x\na,1\nsecret,99\nb,2\n"), Reading(leave_out=(3,)))
    about, arrays = stored_table(table, str, tmp_path)
    assert "secret" not in json.dumps(about)
    saved(tmp_path, "shop,x\nnew,7\na,1\nsecret,99\nb,2\n")
    reopened = restored_table(json.loads(json.dumps(about)), arrays, None, tmp_path)
    assert reloaded(reopened).column("x").numbers().tolist() == [7, 1, 2]


def test_a_later_export_keeps_all_its_rows_its_limits_and_the_remark_on_its_encoding(tmp_path):
    table = read_table(saved(tmp_path, "shop,x\na,1.5\ntest,99\n"), Reading(leave_out=(3,)))
    (later := tmp_path / "later.csv").write_bytes("shop;x\nKöln;2,5\nBonn;<0,5\n".encode("cp1252"))
    both = add_rows(table, later).table
    values, below = both.column("x").censored_numbers()
    assert (values.tolist(), below.tolist()) == ([1.5, 2.5, 0.5], [False, False, True])
    assert "Windows-1252" in both.notes[0]
