import re
import sys

import pytest

from sie import SieError
from sie.rules import Rules


def test_what_yaml_takes_for_numbers_and_truth_stays_a_name(found, tmp_path):
    (tmp_path / "r.yaml").write_text("NO:\n  names: [NO, 007, 1.10, null, 12:30]\n")
    names = ["NO", "007", "1.10", "null", "12:30"]
    assert found(tmp_path / "r.yaml", " ".join(names)) == [(name, "NO") for name in names]


def test_a_list_lies_beside_the_rules_file_however_both_were_saved(found, tmp_path):
    (tmp_path / "r.yaml").write_bytes(b"\xef\xbb\xbfX:\r\n  names: names.txt\r\n")
    (tmp_path / "names.txt").write_bytes(b"\xef\xbb\xbfZyxo \r\n\r\nKestrel Mills")
    assert len(found(tmp_path / "r.yaml", "Zyxo, Kestrel Mills")) == 2
    assert Rules.of(tmp_path / "r.yaml").files == (tmp_path / "r.yaml", tmp_path / "names.txt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X:\n  regex:\n    - 'a'\n    - '(a'\n", ":4: The pattern '(a' is wrong: missing )"),
        ("X:\n  regex: ['(a+b?)+c']\n", ":2: The pattern '(a+b?)+c' is wrong: it repeats"),
        ("X:\n  regex: ['[[:alpha:]]+']\n", ":2: The pattern '[[:alpha:]]+' is wrong"),
        ("X:\n  regex: ['']\n", ":2: The pattern '' is wrong: it matches no character"),
        ('X:\n  regex: ["\\bab"]\n', ":2: This \\b has become a backspace"),
        ('X:\n  regex: ["\\d+"]\n', ":2: is not YAML"),
        ("X:\n  regex:\n  - [a-z]\n", ":3: Give a pattern in 'single quotes'"),
        ("X:\n\tnames: [a]\n", ":2: is not YAML"),
        ("X:\n  names: [a]\nX:\n  never: [b]\n", ":3: X is there twice"),
        ("X:\n  names: [a]\n  names: [b]\n", ":3: names is there twice"),
        ("X:\n  name: [a]\n", ":2: There is no rule 'name'. Did you mean 'names'?"),
        ("X:\n  names: Zyxo\n", ":2: There is no file"),
        ("X:\n  names: [list.txt]\n", ":2: list.txt is a file"),
        ("X:\n  names:\n  - Zyxo: UK\n", ":3: A name must be text"),
        ("X:\n  names:\n  - !Kung San\n", ":3: YAML takes !Kung for a tag"),
        ("X:\n  names:\n", ":2: Give a list of names"),
        ("X: [Zyxo]\n", ":1: X needs names, regex or never"),
        ("X:\n  names: [a\x07]\n", ":2: has a control character"),
        ("Zyxo\nKestrel Mills\n", ":1: Rules need an entry a label"),
        ("", ": Rules need an entry a label"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    (tmp_path / "list.txt").write_text("a")
    with pytest.raises(SieError, match=re.escape(f"r.yaml{message}")):
        Rules.of(tmp_path / "r.yaml")


def test_a_mistake_in_a_mapping_is_named_by_its_keys():
    with pytest.raises(SieError, match=re.escape("rules['X']['names'][1]: A name must be text")):
        Rules.of({"X": {"names": ["a", float("nan")]}})


def test_a_spreadsheets_column_of_names_is_read_and_a_wider_table_refused(found, tmp_path):
    rules = {"X": {"names": tmp_path / "names.csv"}}
    (tmp_path / "names.csv").write_text('Zyxo\n"Acme, Inc."\n"The ""A"" Team"\n')
    assert len(found(rules, 'Zyxo; Acme, Inc.; The "A" Team')) == 3
    (tmp_path / "names.csv").write_text('name,city\n"Acme, Inc.",Leeds\n')
    with pytest.raises(SieError, match="has several columns"):
        Rules.of(rules)


def test_without_pyyaml_the_message_names_the_package(tmp_path, monkeypatch):
    (path := tmp_path / "rules.yaml").write_text("A: {names: [Zyxo]}")
    monkeypatch.setitem(sys.modules, "yaml", None)
    with pytest.raises(SieError, match="needs the package pyyaml"):
        Rules.of(path)
