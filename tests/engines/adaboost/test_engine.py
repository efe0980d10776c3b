from dataclasses import replace

import numpy as np
import pytest

import sie
from sie import SieError
from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.engines import adaboost
from sie.engines.adaboost.ablation import accuracy_by_group
from sie.engines.adaboost.lexicon import WORD_ATTRIBUTES, Lexicon
from sie.engines.adaboost.options import GROUPS
from sie.settings import Settings
from sie.support import store


def examples(*sentences):
    """From sentences such as "in New_York/LOC today", each a document."""
    lists, spans, at = [], [], 0
    for sentence in sentences:
        lists.append([])
        for part in sentence.split():
            text, _, label = part.partition("/")
            words = text.split("_")
            spans += [(at, at + len(words), label)] * bool(label)
            lists[-1] += words
            at += len(words)
    return Examples(Tokens.from_lists(lists), TokenSpans.of(spans))


def train(data, dev=None, options=(), **keywords):
    settings = Settings("adaboost", options={"rounds": 40, **dict(options)}, **keywords)
    return adaboost.train(data, settings, dev)


def learns(engine, data):
    return list(engine.find(data.tokens)) == list(data.spans)


def nonsense(count, seed=0):
    letters = np.random.default_rng(seed).choice(list("bcdfghklmnprst"), (count, 7))
    return ["".join(word) for word in letters]


@pytest.fixture(scope="module")
def splits(demo):
    corpora = (sie.read(demo / f"{split}.conll") for split in ("train", "test"))
    return [Examples(corpus.tokenised, corpus.token_spans()) for corpus in corpora]


def test_the_defaults_tag_raw_text_and_survive_saving(demo, tmp_path):
    model = sie.train(demo / "train.conll", engine="adaboost")
    assert model.evaluate(sie.read(demo / "test.conll")).micro.f1 > 70
    model.save(tmp_path / "m.sie")
    text = (demo / "texts" / "news.txt").read_text()
    found = model.tag(text)
    assert found and all(0 < entity.confidence <= 1 for entity in found)
    assert sie.load(tmp_path / "m.sie").tag(text) == found
    assert model.tag("") == [] and model.predict([[], ["."]]) == [[], ["O"]]


def test_the_model_is_the_same_at_any_thread_count(splits):
    states = [train(splits[0], threads=n, options={"sample": 500}).state() for n in (1, 3)]
    assert store.dumps(states[0], "m") == store.dumps(states[1], "m")


@pytest.mark.parametrize(
    "sentence", ["Ann/PER", "Ann_Lee/PER sold shares", "Ann/PER Oslo/LOC Rome/LOC are near"]
)
@pytest.mark.parametrize("more", [{}, {"filter": "or"}, {"options": {"tune": True}}])
def test_one_sentence_is_learnt(sentence, more):
    assert learns(train(examples(sentence), **more), examples(sentence))


def test_fifty_labels_are_learnt():
    data = examples(*(f"cue{n % 50} X{name}/L{n % 50} ." for n, name in enumerate(nonsense(300))))
    assert learns(train(data, options={"rounds": 150}), data)


def test_a_sentence_of_100_000_tokens_is_learnt_and_tagged():
    data = examples("we met Ann_Lee/PER in Oslo/LOC on a wet day " * 10_000)
    assert learns(train(data, options={"rounds": 5}), data)


def test_no_entity_begins_with_an_inside_tag():
    engine = train(examples(*["we met Ann_Lee/PER"] * 5), options={"recognition": "words"})
    forest = engine.recogniser.forest
    forest.leaves[1] = 99  # I outscores B and O everywhere.
    engine = adaboost.restore(engine.state())
    tokens = Tokens.from_lists([["we", "met", "Ann", "Lee", "too"], ["we", "met"]])
    assert list(engine.find(tokens)) == [(2, 5, "PER")]


def test_functional_words_and_word_types_are_the_papers():
    lexicon = Lexicon.learn(examples(*["Bank_of_Rome/ORG"] * 4, *["Art_and_Co/ORG"] * 3))
    words = Column.from_strings(["Mary", "Jones", "sold", "40", "of", "and", ",", '"'])
    types = lexicon.table(words.vocabulary)[:, WORD_ATTRIBUTES.index("type")]
    assert "".join(map(chr, types.tolist())) == "CClxfl.'"


# Each pair of sentences, with an unseen word for {}, differs in what its group sees.
@pytest.mark.parametrize(
    ("group", "first", "second"),
    [
        ("words", "mr a b {}/A", "in a b {}/B"),
        ("orthography", "{}-x/A", "{}.x/B"),
        ("affixes", "{}son/A", "{}ton/B"),
        ("patterns", "{}_X/A", "{}_x/B"),
        ("bag", "{}/A a b c d said", "{}/B a b c d lies"),
        ("length", "{}_x/A", "{}/B"),
    ],
)
def test_a_labelling_group_works_alone_and_can_be_switched_off(group, first, second):
    data, new = (
        examples(*(form.format(w) for w in nonsense(20, seed) for form in (first, second)))
        for seed in (1, 2)
    )
    assert train(data, options={"labelling": group}).labeller.score(new) == 100
    assert train(data, options={"labelling": group, "without": group}).labeller.score(new) == 50


def test_labels_on_the_left_are_features():
    data = examples(*["mr/A x x x y/A", "in/B x x x y/B"] * 5)
    data.spans.end[::2] += 3  # The telling word is out of the second entity's window.
    assert train(data, options={"labelling": "words left"}).labeller.score(data) == 100
    assert train(data, options={"labelling": "words"}).labeller.score(data) == 75


def test_tags_on_the_left_are_features():
    data = examples(*["a/X a a a " * 6] * 3)
    assert learns(train(data, options={"recognition": "left"}), data)
    assert not learns(train(data, options={"without": "left"}), data)


@pytest.mark.parametrize("column", ["pos", "lemma", "chunk"])
def test_a_column_serves_both_stages(column):
    def data(seed):
        tokens, spans, *_ = examples(*(f"{w}/A x{w} {w}/B" for w in nonsense(20, seed)))
        values = Column.from_strings(["a", "o", "b"] * 20)
        return Examples(replace(tokens, columns={column: values}), spans)

    engine = train(data(1), options={"recognition": [column], "labelling": [column]})
    assert engine.columns == (column,) and learns(engine, data(2))
    assert train(data(1)).columns == (("pos",) if column == "pos" else ())


def test_the_labeller_sees_whether_a_form_is_its_lemma():
    def data(seed):
        words = nonsense(60, seed)
        tokens, spans, *_ = examples(*(f"{w}/{'ABC'[n % 3]}" for n, w in enumerate(words)))
        lemmas = [(w, w.title(), w[1:])[n % 3] for n, w in enumerate(words)]
        return Examples(replace(tokens, columns={"lemma": Column.from_strings(lemmas)}), spans)

    engine = train(data(1), options={"labelling": "lemma", "min_count": 3})
    assert engine.labeller.score(data(2)) == 100


def test_a_model_of_a_german_conll_file_refuses_raw_text(tmp_path):
    rows = "Die d ART I-NC O\nStadt Stadt NN I-NC O\nKöln Köln NE I-NC I-LOC\n. . $. O O\n\n"
    (tmp_path / "deu.train").write_text("-DOCSTART- -X- -X- -X- O\n\n" + rows * 5)
    options = {"rounds": 10, "recognition": "words,lemma,pos,chunk"}
    model = sie.train(tmp_path / "deu.train", engine="adaboost", options=options)
    assert model.evaluate(sie.read(tmp_path / "deu.train")).micro.f1 == 100
    with pytest.raises(SieError, match="needs a lemma column"):
        model.tag("Die Stadt Köln.")


def test_a_gazetteer_finds_and_labels_names_that_training_lacked():
    a, b, other = (nonsense(40, seed) for seed in range(3))
    sentences = [s for x, y, z in zip(a, b, other, strict=True) for s in (f"{x}/A", f"{y}/B", z)]
    data, new = examples(*sentences[:60]), examples(*sentences[60:])
    engine = train(data, gazetteers={"A": a, "B": b})
    assert learns(adaboost.restore(engine.state()), new)
    assert not learns(train(data), new)


def test_triggers_label_entities_beside_words_that_training_lacked():
    a, b = nonsense(40, 1), nonsense(40, 2)
    sentences = [s for x, y in zip(a, b, strict=True) for s in (f"{x} X/A", f"{y} X/B")]
    data, new = examples(*sentences[:40]), examples(*sentences[40:])
    engine = adaboost.restore(train(data, triggers={"title": a, "place": b}).state())
    assert engine.labeller.score(new) == 100 > train(data).labeller.score(new)


def test_the_training_gazetteer_is_whole_for_new_text_and_hides_an_entity_from_itself():
    def score(mentions, visible=0.4):
        names = [f"{w}/{'AB'[n % 2]}" for n, w in enumerate(nonsense(60))]
        # The documents differ, because copies of one would share its fold.
        data = examples(*(f"{name} {day}" for day in range(mentions) for name in names))
        options = {"labelling": "training_gazetteer", "visible": visible}
        return train(data, options=options).labeller.score(data)

    assert (score(3), score(3, visible=0), score(1)) == (100, 50, 50)


def test_mentions_in_a_document_vote():
    data = examples(*(s for w in nonsense(20) for s in (f"mr {w}/A", f"in {w}/B", f"a x{w}/B")))
    tokens, spans, *_ = examples("mr Q/A", "mr Z_Q/A", "mr Q/A", "a Q/A")
    together = Examples(replace(tokens, documents=np.array([0, 4])), spans)
    labeller = train(data, options={"labelling": "words document"}).labeller
    assert (labeller.score(together), labeller.score(Examples(tokens, spans))) == (100, 75)


def test_a_word_in_lower_case_elsewhere_in_the_document_is_evidence():
    def data(seed):
        pairs = zip(nonsense(20, seed), nonsense(20, seed + 9), strict=True)
        forms = "{0} a b c {1}", "{0}/X a b c {2}"
        return examples(*(form.format(x.title(), x, y) for x, y in pairs for form in forms))

    assert learns(train(data(1)), data(2))
    assert not learns(train(data(1), options={"without": "document"}), data(2))


def test_the_other_label_is_given_where_no_classifier_says_yes():
    data = examples(*["Ann/PER x Oslo/LOC x Dutch/MISC"] * 4)
    engine = train(data, options={"other_label": "MISC"})
    assert learns(engine, data)
    assert engine.labeller.forest.leaves.any(axis=(0, 1, 2)).tolist() == [True, False, True]


def test_the_filter_removes_tokens_from_training_and_from_tagging(splits):
    settings = Settings("adaboost", filter="or", epsilon=0.01, options={"rounds": 40})
    task = adaboost.prepare("recognition", splits[0], settings, None, None)
    assert task.matrix.shape[0] < 0.7 * len(splits[0].tokens)
    engine = adaboost.train(splits[0], settings, None)
    assert engine.recogniser.score(splits[1]) > 80
    engine.recogniser.forest.leaves[0] = 99  # B wins wherever it is asked.
    found = adaboost.restore(engine.state()).find(Tokens.from_lists([["was", "Qwerty"]]))
    assert found.start.tolist() == [1]


@pytest.mark.parametrize("cut", [False, True])
def test_the_size_that_scores_best_on_development_data_is_chosen(splits, cut, monkeypatch):
    monkeypatch.setattr("sie.engines.adaboost.learning.ROUNDS", (1, 5, 30))
    settings = Settings("adaboost", options={"tune": cut})
    task = adaboost.prepare("labelling", splits[0], settings, None if cut else splits[1], None)
    assert len({size.depth for size in task.curve}) > 1
    assert task.curve[task.size] == max(task.curve.values()) > min(task.curve.values())
    fixed = train(splits[0], options=task.size._asdict()).labeller
    assert np.array_equal(adaboost.learn([task], 1)[0].forest.leaves, fixed.forest.leaves)


def test_the_table_by_feature_group_has_the_rows_that_the_data_allows(splits):
    settings = Settings("adaboost", gazetteers={"PLACE": ["Oslo"]}, options={"rounds": 30})
    table = accuracy_by_group(splits[0], settings, splits[1])
    assert list(table) == ["basic", "basic+g", "basic+G", "all"]
    assert table["all"] == adaboost.train(splits[0], settings, None).labeller.score(splits[1])


def test_every_group_can_be_off_at_once():
    engine = train(examples("a B/X c D/Y"), options={"without": GROUPS["labelling"]})
    assert engine.recogniser.forest.keys.size == engine.labeller.forest.keys.size == 0
    assert len(engine.find(Tokens.from_lists([["a", "B"]]))) in (0, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": 5}, "depth is 5. Give a whole number from 1 to 4"),
        ({"rounds": "many"}, "rounds is 'many'"),
        ({"rate": float("nan")}, "rate is nan"),
        ({"without": ["wrods"]}, "no feature group 'wrods'"),
        ({"recognition": "lemma"}, "needs a lemma column"),
        ({"other_label": "MISC"}, "Use one of X"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(SieError, match=message):
        sie.train(Corpus.from_tokens(*examples("a B/X")[:2]), engine="adaboost", options=options)


def test_a_stored_split_on_a_feature_that_is_not_there_is_refused(splits):
    state = train(splits[0]).state()
    state["recogniser"]["forest"]["splits"][0, 0, 0] = 10**6
    with pytest.raises(SieError, match="altered"):
        store.loads(store.dumps(state, "m"), "m", adaboost.restore, "file")


def test_dutch_reaches_the_published_score(corpora):
    model = sie.train(corpora / "conll2002-nl" / "ned.train", engine="adaboost", filter="or")
    assert model.evaluate(sie.read(corpora / "conll2002-nl" / "ned.testb")).micro.f1 >= 77.1
