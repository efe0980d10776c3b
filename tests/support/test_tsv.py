import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from sie.support.tsv import to_tsv


@given(st.text('ab\t\n\r" =').map("x".__add__))
def test_any_text_is_read_back_as_one_cell(text):
    table = io.StringIO(to_tsv([(text, 1)]), newline="")
    assert list(csv.reader(table, "excel-tab")) == [[text, "1"]]


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    assert to_tsv([("=1+1", "@a", -0.5, float("nan"), None)]) == "'=1+1\t'@a\t-0.5\t\t\n"


def test_a_formula_after_spaces_stays_text():
    assert to_tsv([("  =1+1", " a")]) == "'  =1+1\t a\n"
