import numpy as np
import pytest

from engine.tables.reading import Reading, read_text

SHOPS = "Rome,120\nOslo,215\nBern,330\nGent,95"


def aside(table):
    return [row.row_number for row in table.source.aside]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (f"shop,x\n{SHOPS}\nРазом,760", [6]),
        (f"shop,x\nEurope,760\n{SHOPS}", [2]),
        (f"shop,x\nTotal,900\n{SHOPS}", [2]),
        (f"shop,x\nAll shops,760\n{SHOPS}\nTotal,760", [2, 7]),
        (f"shop,x\n{SHOPS}\nKokku,760\nKeskiarvo,190\n\nSource: the tills", [6, 7, 9]),
        (f"shop,x\n{SHOPS}\nSkupaj: sklepy,760\nSkupaj: konto,800\nSkupaj: sieć,400", [6, 7, 8]),
        (f"shop,x\n{SHOPS}\nSkupaj: sieć,400\nSkupaj: sklepy,760\nSkupaj: konto,800", [6, 7, 8]),
        (f"shop,x\n{SHOPS}\nTotal: Account,800\nTotal: Search,400", [6, 7]),
        ("code,name,x\n0,Suomi,5563\n1,Uusimaa,1733\n2,Lappi,485\n3,Muut,3345", [2]),
        ("shop,x\na,1.25\nb,2.31\nc,3.37\nUkupno,6.92", [5]),
        ("shop,seen,sold,rate\nRome,120,12,10%\nOslo,80,4,5%\nJumlah,200,16,8%", [4]),
        ("day,x\n2026-01-01,3\n2026-01-02,5\n2026-01-03,4\nรวม,12", [5]),
        (
            "land,town,x\nN,a,11\nN,b,23\nN Итог,,34\nS,c,40\nS Итог,,40\nW,d,6\nW,e,17\nW Итог,,23\nОбщий итог,,97",
            [4, 6, 9, 10],
        ),
        ("land,town,x\nN,a,11\nN,b,23\nN,Skupaj,34\nS,c,41\nS,d,6\nS,Skupaj,47", [4, 7]),
        ("land,town,x\nNorth,,34\nNorth,a,11\nNorth,b,23\nSouth,,47\nSouth,c,41\nSouth,d,6", [2, 5]),
        ("land,town,x\nN,Total,34\nN,a,11\nN,b,23\nS,Total,47\nS,c,41\nS,d,6", [2, 5]),
    ],
)
def test_a_total_is_known_by_its_numbers_in_any_language(text, rows):
    assert aside(read_text(text)) == rows
    assert aside(read_text(text, Reading(all_rows=True))) == []


@pytest.mark.parametrize(
    "text",
    [
        "shop,x\na,1\nb,2\nc,3",
        "shop,x\na,37\nb,63\nc,100",
        "dose,x\nnone,10\nlow,20\nmid,30\nhigh,60",
        "cause,x\nprice,10\nsize,4\ncolour,3\nlate,2\nother,1",
        "id,shop,x\n1,a,120\n2,b,215\n3,c,330\n4,d,95\n5,e,760",
        "x\n120\n215\n330\n95\n760",
        "day,x\n2026-01-01,120\n2026-01-02,215\n2026-01-03,330\n2026-01-04,665",
        "arm,x\nA,1\nB,2\nC,3\nA,2\nB,5\nC,4\nA,1\nB,1\nC,2",
        "firm,x\nTotal,3\nShell,20\nEni,9",
    ],
)
def test_a_row_that_may_add_up_by_chance_stays(text):
    assert aside(read_text(text)) == []


def test_random_tables_hardly_ever_lose_a_row():
    chance = np.random.default_rng(3)
    lost = 0
    for _ in range(400):
        values = np.sort(chance.lognormal(chance.uniform(0, 5), 1, chance.integers(3, 12)).round())
        lost += bool(aside(read_text("shop,x\n" + "".join(f"{chr(97 + n)},{v:.0f}\n" for n, v in enumerate(values)))))
    assert lost <= 2


def test_a_long_table_loses_its_subtotals_and_its_total():
    chance = np.random.default_rng(1)
    lines = ["land,town,x"]
    groups = chance.integers(1, 500, (300, 9))
    for land, values in enumerate(groups):
        lines += [*(f"L{land},t{town},{value}" for town, value in enumerate(values)), f"L{land},Skupaj,{values.sum()}"]
    table = read_text("\n".join([*lines, f"Polska,,{groups.sum()}"]))
    assert table.column("x").numbers().tolist() == groups.ravel().tolist()
