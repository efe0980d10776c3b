import subprocess
import sys
from types import SimpleNamespace

import pytest

import sie

spacy = pytest.importorskip("spacy")


@pytest.fixture(scope="module")
def model(demo):
    return sie.train(demo / "train.jsonl")


@pytest.fixture(scope="module")
def texts(demo):
    return ["", *sie.read(demo / "test.jsonl").texts(), " \n"]


def pipeline(model, folder, **config):
    model.save(folder / "m.sie")
    nlp = spacy.blank("en")
    nlp.add_pipe("sie", config={"model": str(folder / "m.sie"), **config})
    return nlp


def ents(doc):
    return [(ent.text, ent.label_) for ent in doc.ents]


@pytest.mark.parametrize("options", [{}, {"batch_size": 5}, {"batch_size": 2, "n_process": 2}])
def test_a_pipeline_finds_what_the_model_does(model, texts, tmp_path, options):
    nlp = pipeline(model, tmp_path)
    docs = list(nlp.pipe(texts, **options))
    assert [doc._.sie_entities for doc in docs] == list(model.tag_many(texts))
    assert list(map(ents, docs)) == [ents(nlp(text)) for text in texts]
    assert ents(docs[1]) == [(entity.text, entity.label) for entity in model.tag(texts[1])] != []


def test_a_saved_pipeline_loads_in_a_new_process_without_the_model_file(model, texts, tmp_path):
    nlp = pipeline(model, tmp_path)
    (tmp_path / "m.sie").unlink()
    nlp.to_disk(tmp_path / "nlp")
    code = "import spacy, sys; print(ascii(spacy.load(sys.argv[1])(sys.argv[2]).ents))"
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "nlp", texts[1]])
    assert printed.decode().strip() == ascii(nlp(texts[1]).ents)


def test_bytes_carry_the_model(model, texts, tmp_path):
    nlp, other = pipeline(model, tmp_path), spacy.blank("en")
    other.add_pipe("sie")
    with pytest.raises(sie.SieError, match="has no model"):
        other(texts[1])
    assert ents(other.from_bytes(nlp.to_bytes())(texts[1])) == ents(nlp(texts[1]))


@pytest.fixture(scope="module")
def names():
    from sie.sklearn import EntityTagger

    return EntityTagger("baseline").fit([["Ada", "and", "Bo"]], [["B-PER", "O", "B-PER"]]).model_


def test_an_entity_inside_a_token_widens_but_keeps_its_offsets(names, tmp_path):
    nlp = pipeline(names, tmp_path)
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["(Ada, Bo)", "left"]))
    assert ents(doc) == [("(Ada, Bo)", "PER")]
    assert [entity[:2] for entity in doc._.sie_entities] == [(1, 4), (6, 8)]


@pytest.mark.parametrize(
    ("overwrite", "first"), [(False, ("Ada Ltd", "ORG")), (True, ("Ada", "PER"))]
)
def test_earlier_ents_stay_unless_overwritten(names, tmp_path, overwrite, first):
    nlp = pipeline(names, tmp_path, overwrite=overwrite)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "ORG", "pattern": "Ada Ltd"}])
    assert ents(nlp("Ada Ltd and Bo")) == [first, ("Bo", "PER")]


def test_nlp_evaluate_scores_the_component(names, tmp_path):
    nlp = pipeline(names, tmp_path, spans_key="sc")
    spans = [(0, 3, "PER"), (8, 10, "PER")]
    gold = {"entities": spans, "spans": {"sc": spans[:1]}}
    scores = nlp.evaluate([spacy.training.Example.from_dict(nlp.make_doc("Ada and Cy"), gold)])
    assert (scores["ents_p"], scores["ents_per_type"]["PER"]["r"]) == (1, 0.5)
    assert scores["spans_sc_f"] == 1


def test_spans_has_every_entity_and_ents_the_longest(names, tmp_path):
    nlp, text = pipeline(names, tmp_path), "Bank of York left"
    found = [(0, 12, "ORG", 0.6), (0, 12, "SITE", 0.7), (8, 12, "LOC", 0.9)]
    entities = [sie.Entity(a, b, label, text[a:b], sure) for a, b, label, sure in found]
    nlp.get_pipe("sie").tagger = SimpleNamespace(tag=lambda text, effort: entities)
    doc = nlp(text)
    assert ents(doc) == [("Bank of York", "SITE")]
    assert [(span.text, span.label_) for span in doc.spans["sie"]] == [
        (entity.text, entity.label) for entity in entities
    ]


def test_a_rule_s_match_inside_a_token_widens_in_spans_too(names, tmp_path):
    nlp = pipeline(names.using(rules={"CODE": {"regex": [r"\d\d"]}}), tmp_path)
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["Ada", "has", "x/12/34"]))
    assert [span.text for span in doc.spans["sie"]] == ["Ada", "x/12/34"]
    assert [entity.text for entity in doc._.sie_entities] == ["Ada", "12", "34"]


def test_other_pipelines_do_not_wait_for_numba():
    code = "import spacy, sys; spacy.blank('en'); print({'sie.spacy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'sie.spacy'}\n"
