from dataclasses import replace
from itertools import cycle, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.examples import Examples
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.engines.joint.caseless import capitals
from sie.engines.joint.caseless.picking import picked
from sie.engines.joint.caseless.recased import Recased
from sie.engines.joint.caseless.sample import SHARE, sample
from sie.engines.joint.engine import Joint
from sie.engines.joint.lattice import Proposals
from sie.support import progress, store

STYLES = [str.lower, str.upper, str.title]


def restyled(corpus, style):
    """The corpus with each word in that style, which has to keep its length."""
    words = Column.from_strings([style(word) for word in corpus.tokenised.words.strings()])
    return sie.Corpus.from_tokens(replace(corpus.tokenised, words=words), corpus.token_spans())


def document(*sentences):
    tokens = Tokens.from_lists([sentence.split() for sentence in sentences])
    return replace(tokens, documents=np.array([0, len(sentences)]))


@pytest.fixture(scope="module")
def model(train):
    return sie.train(train)


@pytest.fixture(scope="module")
def bare(model):
    return replace(model, engine=model.engine.tagger)


@pytest.mark.parametrize("style", STYLES)
def test_text_in_another_case_loses_little(model, bare, held_out, style):
    changed, clean = restyled(held_out, style), model.evaluate(held_out).micro.f1
    assert model.evaluate(changed).micro.f1 > clean - 10 > bare.evaluate(changed).micro.f1


def test_ordinary_text_is_tagged_as_without_a_recaser(model, bare):
    text = "Dr Maren Holt left Leeds on Monday. Nobody knew why she had left. It was late."
    assert model.tag(text) == bare.tag(text) != []


@pytest.mark.parametrize("style", STYLES)
def test_one_such_sentence_among_ordinary_ones_gets_its_names(model, style):
    line = style("Dr Maren Holt said that the work was done.")
    found = model.tag(f"Nobody knew why it was late.\n\n{line}\n\nIt was not the first time.")
    assert [(entity.text, entity.label) for entity in found] == [(style("Maren Holt"), "PERSON")]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("she said that it was late .", True),
        ("SHE SAID SO", True),
        ("She Said That It Was Late", True),
        ("Holt Said the Work Will Be in Leeds", True),
        ("leeds", True),
        ("She said that it was late .", False),
        ("Maren Holt , Qwerty Zyxo and Leeds", False),
        ("the mRNA was made", False),
        ("said", False),
        ("12 . 30", False),
        ("東京 に 行く", False),
        ("", False),
    ],
)
def test_only_sentences_whose_capitals_say_nothing_are_picked(model, sentence, expected):
    assert len(picked(document(sentence), model.engine.recaser.lexicon)) == expected


def test_a_fragment_goes_with_the_rest_of_its_document(model):
    lexicon = model.engine.recaser.lexicon
    assert picked(document("zyxo", "she said that it was late"), lexicon).tolist() == [0, 1]
    assert picked(document("zyxo", "She said that it was late"), lexicon).tolist() == []


def test_an_unknown_word_is_written_as_its_own_document_writes_it(model):
    tokens = document("It was the ZyXo that said so", "THE ZYXO SAID SO")
    assert model.engine.recaser.recased(tokens).tokens.words.strings()[7:9] == ["The", "ZyXo"]
    apart = replace(tokens, documents=np.arange(3))
    assert model.engine.recaser.recased(apart).tokens.words.strings()[8] != "ZyXo"


def test_a_document_gets_the_same_result_in_any_batch(model, held_out):
    choices = zip(held_out.texts(), cycle([str, *STYLES]))
    texts = [text[:150] + style(text[150:]) for text, style in choices]
    together = model.annotate(sie.Corpus.from_texts(texts)).spans
    alone = [entity.confidence for text in texts for entity in model.tag(text)]
    assert alone == pytest.approx(together.confidence.tolist(), abs=1e-4)


@given(st.lists(st.text("aAéÉß1-ж", max_size=15), min_size=1))
def test_a_word_is_restored_from_its_pattern(words):
    tokens = Tokens.from_lists([words])
    patterns = capitals.Words.of(tokens.words.vocabulary).patterns[tokens.words.ids]
    lowered = capitals.lowered(tokens)
    assert lowered.words.strings() == [word.lower() for word in words]
    assert capitals.rewritten(lowered, patterns).words.strings() == words


@given(st.lists(st.tuples(st.text("aA(", max_size=2), st.none() | st.text("aA(", max_size=2))))
def test_spliced_words_leave_the_vocabulary_distinct(pairs):
    at = np.flatnonzero([new is not None for _, new in pairs])
    old, new = [old for old, _ in pairs], [pairs[i][1] for i in at]
    words = capitals.spliced(Column.from_strings(old), at, Column.from_strings(new))
    assert words.strings() == [old if new is None else new for old, new in pairs]
    assert sorted(words.vocabulary.strings) == sorted({*old, *new})


def test_a_name_takes_its_labels_from_the_spans_that_overlap_it():
    def proposals(*rows):
        start, end, chances = zip(*rows, strict=True)
        return Proposals(np.array(start), np.array(end), np.array(chances, np.float32))

    spans = proposals((0, 1, [0.8, 0]), (2, 3, [0.6, 0.2]), (6, 8, [0, 0.4]))
    names = proposals((2, 4, [0.8]), (4, 5, [0.9]), (6, 8, [1]))
    blend = Recased(None, np.arange(8) > 1, names).blended(spans, 0.5)
    assert (blend.start.tolist(), blend.end.tolist()) == ([0, 2, 2, 6], [1, 3, 4, 8])
    expected = [[0.8, 0], [0.3, 0.1], [0.3, 0.1], [0, 0.7]]
    assert blend.chances == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize(
    "style", [*STYLES, lambda word: "".join(chr(0x4E00 + ord(letter)) for letter in word)]
)
def test_data_that_has_no_telling_capitals_gets_no_recaser(train, style):
    assert isinstance(sie.train(restyled(train[:20], style)).engine, Joint)


def test_progress_only_rises(train, monkeypatch):
    steps = []
    monkeypatch.setattr(progress, "listeners", [lambda _, done, total: steps.append(done)])
    sie.train(train, threads=1)
    assert steps == sorted(set(steps)) != []


def test_the_file_holds_the_recaser_and_the_lists_once(train, held_out, tmp_path):
    model, text = sie.train(train, gazetteer={"PLACE": ["Leeds"]}), held_out.texts()[0].lower()
    model.save(tmp_path / "m.sie")
    loaded = sie.load(tmp_path / "m.sie")
    assert loaded.tag(text) == model.tag(text) != []
    assert loaded.engine.recaser.finder.extractor is loaded.engine.tagger.extractor


@pytest.mark.parametrize("name", ["index", "hints", "patterns"])
def test_a_lexicon_that_does_not_fit_is_refused(model, tmp_path, name):
    state = model.state()
    lexicon = state["engine"]["recaser"]["lexicon"]
    lexicon[name] = lexicon[name][:-1]
    store.save(tmp_path / "m.sie", state, "model")
    with pytest.raises(sie.SieError, match="truncated or altered"):
        sie.load(tmp_path / "m.sie")


def test_a_model_with_an_encoder_reads_lower_case(train, held_out, tiny_encoder, tmp_path):
    model, lower = sie.train(train, encoder=tiny_encoder), restyled(held_out, str.lower)
    bare = replace(model, engine=replace(model.engine, recaser=None))
    for effort in ("fast", "auto", "full"):
        with_recaser, without = (m.evaluate(lower, effort=effort).micro.f1 for m in (model, bare))
        assert with_recaser > max(75, without + 20)
    model.save(tmp_path / "m.sie")
    text, unaided = lower.texts()[0], replace(model, engine=replace(model.engine, name_reader=None))
    assert sie.load(tmp_path / "m.sie").tag(text) == model.tag(text) != unaided.tag(text)


def test_the_encoders_sample_is_a_small_share_that_stays_as_the_data_grows(train):
    def passages(corpus):
        names, text = sample(Examples(corpus.tokenised, corpus.token_spans()))
        words, edges = text.words.strings(), text.sentences[text.documents]
        assert words == [word.lower() for word in names.tokens.words.strings()]
        assert len(text) / len(corpus.tokenised) == pytest.approx(SHARE, abs=0.04)
        return {" ".join(words[a:b]) for a, b in pairwise(edges)}

    before, after = passages(train[3:]), passages(train)
    assert len(before & after) > 0.8 * len(before)


def test_sentences_that_training_also_has_in_lower_case_get_no_invented_names():
    rows = [(f"we met {name} today", [(7, 10, "PER")]) for name in ("Ada", "Bob", "Cyd")] * 20
    rows += [(f"it rained all day {day}", []) for day in range(20)]
    model = sie.train(rows, missing="negative")
    assert model.tag("it rained all day 99") == []
    assert [entity.text for entity in model.tag("we met ada today")] == ["ada"]
