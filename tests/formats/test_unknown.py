"""What formats say is unknown, in and out."""

import pytest

import sie
from sie.gathering import gather

DONE = {"text": "Ask Ada now", "entities": [[4, 7, "PER"]]}
NEGATIVE, UNOPENED = {"text": "It rains", "entities": []}, {"text": "Ask Bob now"}
PARTIAL = {
    "text": "Eve left Rome",
    "entities": [[0, 3, "PER"]],
    "unknown": [{"start": 4, "end": 13}, {"start": 0, "end": 13, "label": "ORG"}],
    "rejected": [{"start": 9, "end": 13, "label": "PER"}],
}


def quoted(corpus, layer="unknown"):
    return [(corpus.text[a:b], label) for a, b, label in getattr(corpus, layer)]


def decision(answer, start, end, **more):
    spans = [{"start": start, "end": end, "label": "PER"}]
    return {"text": "Eve left Rome", "_input_hash": 1, "spans": spans, "answer": answer, **more}


@pytest.mark.parametrize("record", [UNOPENED, UNOPENED | {"entities": None}])
def test_a_record_without_spans_is_unknown_and_an_empty_list_is_not(save, record):
    assert quoted(sie.read(save([DONE, NEGATIVE, record]))) == [("Ask Bob now", "")]


def test_a_sentence_without_tags_is_unknown(save):
    records = [{"tokens": ["Ada"], "ner_tags": ["B-PER"]}, {"tokens": ["Ask", "Bob"]}]
    assert quoted(sie.read(save(records))) == [("Ask Bob", "")]


@pytest.mark.parametrize("view", [{"_view_id": "ner"}, {}])
def test_binary_decisions_leave_the_rest_unknown(save, view):
    corpus = sie.read(save([decision("reject", 9, 13, **view), decision("accept", 0, 3, **view)]))
    assert quoted(corpus, "spans") == [("Eve", "PER")]
    assert quoted(corpus, "rejected") == [("Rome", "PER")]
    assert quoted(corpus) == [("Eve left Rome", "")]


def test_a_manual_answer_leaves_nothing_unknown(save):
    records = [decision("accept", 0, 3, _view_id=view) for view in ("ner", "ner_manual")]
    assert quoted(sie.read(save([*records, {"text": "No.", "answer": "accept"}]))) == []


def test_a_stretch_outside_its_text_is_refused(save):
    with pytest.raises(sie.SieError, match=":2: .*does not lie in its text"):
        sie.read(save([DONE, DONE | {"unknown": [{"start": 0, "end": 99}]}]))


def test_jsonl_and_iterating_keep_all_that_is_unknown(save, tmp_path):
    corpus = sie.read(save([DONE, NEGATIVE, UNOPENED, PARTIAL]))
    sie.write(corpus, tmp_path / "out.jsonl")
    for again in sie.read(tmp_path / "out.jsonl"), gather(list(corpus)):
        assert quoted(again) == [("Ask Bob now", ""), ("Eve left Rome", "ORG"), ("left Rome", "")]
        assert quoted(again, "rejected") == [("Rome", "PER")]


@pytest.mark.parametrize("format", ["prodigy", "spacy", "label-studio", "conll", "huggingface"])
def test_an_unknown_document_never_comes_out_as_a_negative(save, tmp_path, format):
    if format == "spacy":
        pytest.importorskip("spacy")
    sie.write(sie.read(save([DONE, UNOPENED, NEGATIVE])), tmp_path / "out", format=format)
    again = sie.read(tmp_path / "out", format=format)
    assert [d["text"] for d in again if "entities" in d] == [DONE["text"], NEGATIVE["text"]]


@pytest.mark.parametrize("format", ["doccano", "brat"])
def test_tools_get_unknown_documents_to_annotate_with_a_message(save, tmp_path, format, caplog):
    sie.write(sie.read(save([DONE, UNOPENED, PARTIAL])), tmp_path / "out", format=format)
    assert len(sie.read(tmp_path / "out")) == 3
    assert "1 documents that nobody has annotated" in caplog.text
    assert "1 documents are only partly annotated" in caplog.text


def test_spacy_s_missing_tags_are_unknown_both_ways(tmp_path):
    spacy = pytest.importorskip("spacy")
    from spacy.tokens import DocBin, Span

    nlp = spacy.blank("en")
    doc = nlp("Eve left for Rome today")
    doc.set_ents([Span(doc, 0, 1, "PER")], missing=[doc[2:4]])
    DocBin(docs=[doc, nlp("Ask Bob")]).to_disk(tmp_path / "in.spacy")
    corpus = sie.read(tmp_path / "in.spacy")
    assert quoted(corpus) == [("for Rome", ""), ("Ask Bob", "")]
    sie.write(corpus, tmp_path / "out.spacy")
    docs = DocBin().from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    assert [[token.ent_iob for token in doc] for doc in docs] == [[3, 2, 0, 0, 2], [0, 0]]
