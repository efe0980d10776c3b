import re

import pytest

import sie
from sie import formats
from sie.formats.columns import conll
from sie.formats.common import source

ADA = [("PER", "Ada Moss"), ("LOC", "Rome")]
CLEAN = "Ada\tB-PER\nMoss\tI-PER\nleft\tO\n\nRome\tB-LOC\nfell\tO\n.\tO\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", " \t\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("\n\n", "\n \n\t\n\n"),
        CLEAN.replace("Moss\t", "Moss "),
        CLEAN.replace("B-", "b-").replace("I-", "i_"),
        CLEAN.replace("B-", "").replace("I-", ""),
        CLEAN.replace("\t", " _ _ "),
        "\n\n" + CLEAN.rstrip(),
        CLEAN.replace("\t", ";"),
        CLEAN.replace("\nRome", "\n\ufeffRome"),
        re.sub("(.*)\t(.*)", r'"\1"\t"\2"', CLEAN),
        re.sub("(.*)\t(.*)", r"\2\t\1", CLEAN),
        "word\ttag\n" + CLEAN,
        "My corpus\n\nToken\tNER\n" + CLEAN,
        "# id 7\tdomain=en\n# a note\n" + CLEAN,
    ],
)
def test_a_file_saved_another_way_gives_the_same_sentences_and_entities(text, found, save):
    assert found(text, "a.conll") == ADA
    assert sie.read(save(text, "a.conll")).texts() == ["Ada Moss left\nRome fell ."]


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ("ran VBD O", {"pos": "VBD"}),
        ("ran VBD B-VP O", {"pos": "VBD", "chunk": "B-VP"}),
        ("ging gehen VVFIN I-VC O", {"lemma": "gehen", "pos": "VVFIN", "chunk": "I-VC"}),
        ("ran -X- _ O", {}),
        ("ran 10 13 O", {}),
        ("ran B-PER O", {}),
    ],
)
def test_middle_columns_are_named_by_what_they_hold(row, columns, save):
    tokens = sie.read(save(f"{row}\n" * 3)).tokenised
    assert {name: column.strings()[0] for name, column in tokens.columns.items()} == columns


def test_columns_can_be_named(found):
    text = "B-PER x Ada\nO y left\n"
    assert found(text, columns=["tag", "_", "word"]) == [("PER", "Ada")]


def test_a_space_in_a_token_of_a_space_separated_file_is_kept(found):
    assert found("to O\nNew York B-LOC\nnow O\n") == [("LOC", "New York")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Paris", "has no tag"),
        ("Paris\t0", "number"),
        ("Paris\tLOC", "not an entity tag"),
        ("Paris B-LOC is O", "4 columns"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, cause, found):
    with pytest.raises(sie.SieError, match=f"a.conll:8: .*{cause}"):
        found(f"{CLEAN}{row}\n", "a.conll")


def test_a_file_without_marks_is_one_unmarked_document(save):
    tokens = sie.read(save(CLEAN)).tokenised
    assert (tokens.marked, tokens.documents.tolist()) == (False, [0, 2])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "\n",
        "###MEDLINE:12\n\nIL-2\tB-DNA\n\n###MEDLINE:13\n\nNo\tO\n\n",
        "-DOCSTART-\t-X-\t-X-\tO\n\nAda\tNNP\tB-NP\tB-PER\n\nran\tVBD\tB-VP\tO\n\n",
    ],
)
def test_output_keeps_the_inputs_tokens_columns_and_marks(text, save, tmp_path):
    sie.write(sie.read(save(text, "in.conll")), tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text() == text


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [("iob1", "I I B"), ("iobe", "B E B"), ("bioes", "B E S"), ("bilou", "B L U")],
)
def test_each_scheme_is_written_by_its_name(scheme, tags, save, tmp_path):
    sie.write(sie.read(save("a B-X\nb I-X\nc B-X\n")), tmp_path / f"out.{scheme}")
    assert (tmp_path / f"out.{scheme}").read_text().split()[1::2] == [
        f"{t}-X" for t in tags.split()
    ]


def test_bare_tokens_can_be_tagged_but_not_learnt_from(save):
    path = save("Ada\nleft\n\nNew York\nfell\n#\n", "a.conll")
    [batch] = formats.stream(path)
    assert batch.tokenised.words.strings() == ["Ada", "left", "New York", "fell", "#"]
    with pytest.raises(sie.SieError, match="a.conll:1: 'Ada' has no tag"):
        sie.read(path)


@pytest.mark.parametrize("mark", ["", "-DOCSTART- O\n\n"])
def test_a_large_file_is_tagged_in_batches_of_whole_sentences(mark, save, monkeypatch):
    monkeypatch.setattr(source, "BATCH", 256)
    monkeypatch.setattr(conll, "LONGEST_DOCUMENT", 1000)
    path = save((mark + CLEAN + "\n") * 100)
    batches = list(formats.stream(path))
    assert len(batches) > 3
    whole = sie.Corpus.concatenate(batches)
    assert whole.text == sie.read(path).text
    assert len(set(whole.ids)) == len(whole) == (100 if mark else len(batches))


def test_pos_tags_are_read_beside_chunks(save):
    tokens = formats.read_pos(save("# # O\nup IN B-PP\n, , O\n"))
    assert tokens.columns["pos"].strings() == ["#", "IN", ","]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("jnlpba/Genia4ERtask2.iob2", (492_551, 51_301, 2000, [])),
        ("jnlpba/Genia4EReval2.iob2", (101_039, 8662, 404, [])),
        ("conll2002-nl/ned.testb", (68_875, 3941, 119, ["pos"])),
        ("conll2002-es/esp.testb", (51_533, 3559, 1, ["pos"])),
        ("ncbi-disease/test.tsv", (24_497, 960, 1, [])),
    ],
)
def test_real_corpora_have_their_published_counts(name, counts, corpora):
    corpus = sie.read(corpora / name)
    assert (
        len(corpus.tokenised),
        len(corpus.spans),
        len(corpus),
        [*corpus.tokenised.columns],
    ) == counts
