import pytest

from engine.errors import InputError
from engine.tables.reading import Reading, read_text

ANSWERS = "".join(f"{100 + n},{'Pro' if n % 3 else 'Basic'},{n % 5}\n" for n in range(8))
WORDS = "".join(f"R_{n}x,{'Pro' if n % 3 else 'Basic'},{'Good' if n % 2 else 'Bad'}\n" for n in range(8))
IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (f"id,Q1,Q2\nResponse ID,Which plan?,How likely?\n{IDS}\n{ANSWERS}", ("id", "Q1", "Q2"), 8),
        (f"id,Q1,Q2\nResponse ID,Your plan,Your score\n{ANSWERS}", ("id", "Q1", "Q2"), 8),
        (f"id,Q1,Q2\nResponse ID,Your plan,Your view\n{IDS}\n{WORDS}", ("id", "Q1", "Q2"), 8),
        (f"id,Q1,Q2\nResponse ID,Which plan?,How was it?\n{WORDS}", ("id", "Q1", "Q2"), 8),
        (f"id,Plan?,Score?\n,Response,Response\n{ANSWERS}", ("id", "Plan?", "Score?"), 8),
        (f"id,Plan?,View?\n,Antwort,Antwort\n{WORDS}", ("id", "Plan?", "View?"), 8),
        (
            "id,Renew?,Used?,,\n,Response,Web,Phone,Other\n1,No,Web,,\n2,Yes,,Phone,\n3,Yes,Web,Phone,\n4,No,,,",
            ("id", "Renew?", "Web", "Phone", "Other"),
            4,
        ),
        (
            "shop,Sold,,Seen,\n,Q1,Q2,Q1,Q2\na,1,2,3,4\nb,5,6,7,9",
            ("shop", "Sold Q1", "Sold Q2", "Seen Q1", "Seen Q2"),
            2,
        ),
        (
            ",Sold,,Seen,\nshop,Q1,Q2,Q1,Q2\na,1,2,3,4\nb,5,6,7,9",
            ("shop", "Sold Q1", "Sold Q2", "Seen Q1", "Seen Q2"),
            2,
        ),
        ("| shop | x |\n|:--|--:|\n| a | 2 |\n| b | 5 |", ("shop", "x"), 2),
        (" shop | plan\n------+-----\n a | pro\n b | pro", ("shop", "plan"), 2),
        ("land,2021,2019,2020\nA,15,20,27\nB,18,17,16", ("land", "2021", "2019", "2020"), 2),
        ("land,2021,2020,2019\nA,1950,2010,1990\nB,2150,2300,1850", ("land", "2021", "2020", "2019"), 2),
        ("land,2020\nA,15\nB,18", ("land", "2020"), 2),
        ("Births,by land\n,2021,2020,2019\nA,15,20,27\nB,18,17,16", ("Column 1", "2021", "2020", "2019"), 2),
        ("day sales\n1 20\n2 250\n10 220", ("day", "sales"), 3),
        ("name   score\nAnn      1.5\nBob       12", ("name", "score"), 2),
    ],
)
def test_the_header_is_told_from_the_data(text, names, rows):
    table = read_text(text)
    assert (table.names, table.rows) == (names, rows)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (f"id,plan,score\n99,Team,pending\n{ANSWERS}", 9),
        (f"id,plan,view\nR_9x,Team,Fair\n{WORDS}", 9),
        ("shop,x,y\na,pending,pending\nb,1,2\nc,3,4\nd,5,7", 4),
        ("Ann,1990,2010\nBob,1985,2003\nCy,1999,2020", 3),
        ("Ann,2020\nBob,1500\nCy,2400", 3),
        ("Shop name\nShop 1\nShop 2", 2),
        ("Net sales\n1 200\n950\n2 300", 3),
    ],
)
def test_an_odd_first_row_is_still_data(text, rows):
    table = read_text(text)
    assert table.rows == rows and len(table.names) == text.partition("\n")[0].count(",") + 1


def test_spaces_that_may_be_thousands_marks_are_asked_about():
    text = "day sales\n1 200\n2 250"
    with pytest.raises(InputError, match="whether spaces split"):
        read_text(text)
    assert read_text(text, Reading(separator=" ")).to_columns() == {"day": ["1", "2"], "sales": ["200", "250"]}
    assert read_text(text, Reading(separator="")).column(0).numbers().tolist() == [1200, 2250]
