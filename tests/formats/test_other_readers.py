"""brat, PubTator, CSV, TimeML and TIMEX2, beyond the cases in tests/inputs."""

import pytest

import sie
from sie import formats
from sie.formats.columns import token_table


@pytest.mark.parametrize(
    ("text", "offsets"),
    [("Hi\r\nAda", "4 7"), ("Hi\r\nAda", "3 6"), ("\ufeffHi Ada", "4 7"), ("😀 Ada", "3 6")],
)
def test_brat_quotes_show_how_offsets_were_counted(text, offsets, save, found):
    save(f"T1\tPER {offsets}\tAda\nE1\tMeet:T1\n*\tEquiv T1 T2\n\n", "a.ann")
    assert found(text, "a.txt") == [("PER", "Ada")]


@pytest.mark.parametrize(
    ("line", "cause"), [("T1\tPER 0 3\tAda", "quotes 'Ada'"), ("T1\tPER 3\tAda", "not understood")]
)
def test_a_bad_brat_line_is_named(line, cause, save, found):
    save("Ask Ada", "a.txt")
    with pytest.raises(sie.SieError, match=f"a.ann:2: .*{cause}"):
        found(f"\n{line}\n", "a.ann")


def test_brat_without_its_text_is_refused(found):
    with pytest.raises(sie.SieError, match=r"needs a \.txt"):
        found("T1\tPER 0 3\tAda\n", "a.ann")


def test_pubtator_takes_composite_mentions_and_missing_blank_lines(found):
    text = (
        "1|t|A|b\r\n1|a|Flu hit\r\n1\t4\t7\tFlu\tDisease\tD1|D2\ta|b\r\n1\tAssoc\tD1\tD2\tNovel\r\n"
    )
    assert found(text + "2|t|Gout\n2|a|\n2\t0\t4\tGout\tDisease\n") == [
        ("Disease", "Flu"),
        ("Disease", "Gout"),
    ]


def test_a_pubtator_mention_of_another_document_is_refused(found):
    with pytest.raises(sie.SieError, match=":2: .* out of place"):
        found("1|t|Flu\n2\t0\t3\tFlu\tDisease\n")


TABLE = "Sentence #,Word,Tag\n1,Ada,B-PER\n,None,I-PER\n2,007,I-PER\n,ran,O\n"


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ", "),
        TABLE.replace("\n", ",,\r\n"),
        TABLE.replace(",None", ",,\n\n,None"),
        "Export of May,,\n\n" + TABLE,
        "TAG,sentence_id,token\nB-PER,a,Ada\nI-PER,a,None\nI-PER,b,007\nO,b,ran\n",
        "word,label\nAda,B-PER\nNone,I-PER\n,\n007,I-PER\nran,O\n",
        "Ada,B-PER\nNone,I-PER\n\n007,I-PER\nran,O\n",
    ],
)
def test_a_table_saved_another_way_gives_the_same_entities(text, found):
    assert found(text, "a.csv") == [("PER", "Ada None"), ("PER", "007")]


@pytest.mark.parametrize(
    ("row", "cause"), [(",Paris", "has no tag"), (',",O\n,a,O\n,",O', "runs on over several lines")]
)
def test_a_bad_table_row_is_named(row, cause, found):
    with pytest.raises(sie.SieError, match=f"a.csv:6: .*{cause}"):
        found(f"{TABLE}{row}\n", "a.csv")


def test_a_table_of_whole_texts_is_refused_as_annotations(save):
    with pytest.raises(sie.SieError, match="a token a row"):
        sie.read(save("id,text\n1,Ask Ada now\n", "a.csv"))


def test_a_large_table_is_tagged_in_batches_of_whole_sentences(save, monkeypatch):
    monkeypatch.setattr(token_table, "_ROWS", 7)
    path = save(TABLE + TABLE.partition("\n")[2] * 9, "a.csv")
    batches = list(formats.stream(path))
    assert len(batches) > 3
    assert sie.Corpus.concatenate(batches).text == sie.read(path).text


def test_tern_is_read_though_it_is_not_xml(save, found):
    text = (
        "<DOC><DOCNO> n1 </DOCNO><DATE_TIME><TIMEX2 VAL=2000>2000</TIMEX2></DATE_TIME>\n"
        '<BODY><HEADLINE>Old</HEADLINE><TEXT><P>AT&T <a@b.c> 1 < 2 <timex2 val="a>b">a day after '
        "<TIMEX2>May &#49;</TIMEX2></timex2><!-- <TIMEX2> --></TEXT></BODY></DOC>\n"
    )
    assert found(text * 2) == [("TIMEX2", "a day after May 1"), ("TIMEX2", "May 1")] * 2
    corpus = sie.read(save(text))
    assert (corpus.ids, corpus.texts()) == (["n1"], ["AT&T <a@b.c> 1 < 2 a day after May 1"])


def test_timeml_without_a_text_element_is_read_whole(found):
    text = (
        '<?xml version="1.0"?>\n<!DOCTYPE TimeML SYSTEM "TimeML.dtd">\n<TimeML>We <EVENT>met'
        "</EVENT> <TIMEX3 type='TIME'>at <![CDATA[<9>]]></TIMEX3><TIMEX3 type=\"SET\"/></TimeML>"
    )
    assert found(text) == [("TIME", "at <9>")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE a [\n<!ENTITY x SYSTEM "secret.txt">]><TimeML>&x;</TimeML>', "DTD"),
        ('<!DOCTYPE a [\n<!ENTITY x "ha"><!ENTITY y "&x;&x;">]><TimeML>&y;</TimeML>', "DTD"),
        ("<DOC><TEXT>\n<TIMEX2>May</TEXT></DOC>", "never closed"),
        ("<DOC><TEXT>\nMay</TIMEX2></TEXT></DOC>", "closes nothing"),
        ("<DOC><TEXT>\nMay", "cut short"),
        ("<DOC><TEXT>\n<!-- May</TEXT></DOC>", "cut short"),
    ],
)
def test_markup_that_is_unsafe_or_broken_is_refused(text, cause, found):
    with pytest.raises(sie.SieError, match=f"a.tml:2: .*{cause}"):
        found(text, "a.tml")


def test_wikiwars_has_every_expression_but_its_creation_times(corpora):
    corpus = sie.read(corpora / "wikiwars")
    assert (len(corpus), len(corpus.spans), corpus.ids[0]) == (22, 2681 - 22, "01_WW2")
