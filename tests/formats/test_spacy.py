"""Files against spaCy's own DocBin."""

import pytest

import sie
from sie.data.entities import entities_of
from sie.data.spans import CharSpans

spacy = pytest.importorskip("spacy")
from spacy.tokens import Doc, DocBin, Span  # noqa: E402
from spacy.vocab import Vocab  # noqa: E402


def test_spacy_opens_what_is_written(tmp_path):
    texts = [" Ada  Moss\r\ntook 250mg. The ORG Bank of Rome fell.\n", "", "😀"]
    corpus = sie.Corpus.from_texts(texts, ["a", "b", "c"])
    corpus.spans = CharSpans.of(
        [(1, 10, "PERSON"), (17, 20, "dose"), (32, 44, "ORG"), (40, 44, "GPE")]
    )
    sie.write(corpus, tmp_path / "a.spacy")
    docs = list(DocBin().from_disk(tmp_path / "a.spacy").get_docs(Vocab()))
    assert [doc.text for doc in docs] == texts
    ents = [("PERSON", "Ada  Moss"), ("dose", "250"), ("ORG", "Bank of Rome")]
    assert [(e.label_, e.text) for e in docs[0].ents] == ents
    assert [(e.label_, e.text) for e in docs[0].spans["sc"]] == [*ents, ("GPE", "Rome")]
    assert [(e.start_char, e.end_char) for e in docs[0].spans["sc"]][-1] == (40, 44)
    assert list(docs[0].sents)[-1].text.startswith("The ORG")


def test_what_spacy_writes_is_read(tmp_path):
    doc = Doc(
        Vocab(),
        words=["Ada", "\n", "Moss", "left", ".", "Rome", "fell"],
        spaces=[False, False, True, False, True, True, False],
        tags=["NNP", "_SP", "NNP", "VBD", ".", "NNP", "VBD"],
        sent_starts=[True, False, False, False, False, True, False],
        ents=["B-PERSON", "I-PERSON", "I-PERSON", "O", "O", "B-city", "O"],
    )
    doc.spans["sc"], doc.spans["other"] = [Span(doc, 2, 3, "family")], [Span(doc, 3, 4, "verb")]
    doc.user_data["._.", "note", None, None] = 1
    DocBin(docs=[doc, Doc(doc.vocab)], store_user_data=True).to_disk(tmp_path / "a.spacy")
    corpus = sie.read(tmp_path / "a.spacy")
    assert corpus.texts() == [doc.text, ""]
    found = [(e.label, e.text) for e in entities_of(corpus)[0]]
    assert found == [("PERSON", "Ada\nMoss"), ("family", "Moss"), ("city", "Rome")]
    assert corpus.tokenised.sentences.tolist() == [0, 4, 6]
    assert corpus.tokenised.columns["pos"].strings() == ["NNP", "NNP", "VBD", ".", "NNP", "VBD"]


@pytest.mark.parametrize("size", [0, 30])
def test_a_cut_file_is_refused(size, save):
    with pytest.raises(sie.SieError, match="a.spacy: This is no whole DocBin"):
        sie.read(save(DocBin().to_bytes()[:size], "a.spacy"))


@pytest.mark.parametrize(("label", "expected"), [("city", "city"), ("", "places")])
def test_without_the_usual_span_group_any_other_is_read(label, expected, found):
    doc = Doc(Vocab(), words=["Rome", "fell"])
    doc.spans["places"] = [Span(doc, 0, 1, label)]
    assert found(DocBin(docs=[doc]).to_bytes(), "a.spacy") == [(expected, "Rome")]
