import tracemalloc
import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens
from sie.support import store
from sie.text.tokeniser import Tokeniser

BITS = [*".,-'\"()!?。 \n\ra1B北\u0301\u200d👍🇳\ud800\0", "'s", "n't", "Mr", " The ", ". ", "ia"]
BITS += [*"ﬁ’¹>\t/\xad\u200b\u1112\u1161", "-\n", "\n> ", "ab", "U.S."]
TEXTS = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(BITS), max_size=30).map("".join))


def sentences_of(corpus):
    words = corpus.tokenised.words.strings()
    return [" ".join(words[a:b]) for a, b in pairwise(corpus.tokenised.sentences)]


def split(text, tokeniser=None):
    return sentences_of((tokeniser or Tokeniser()).split(Corpus.from_texts([text])))


def from_tokens(*sentences):
    return Tokeniser.learn(Corpus.from_tokens(Tokens.from_lists([s.split() for s in sentences])))


def annotated(marked):
    """Raw text whose entities stand in braces."""
    parts = marked.replace("}", "{").split("{")
    edges = np.cumsum([len(part) for part in parts]).tolist()
    corpus = Corpus.from_texts(["".join(parts)])
    corpus.spans = CharSpans.of((a, b, "X") for a, b in zip(edges[::2], edges[1::2], strict=False))
    return corpus


@pytest.fixture(scope="module")
def tokenisers():
    return [
        Tokeniser(),
        from_tokens("Mr. B do n't see l' a-1 -1 a+ 's ... 北北 1,1 ."),
        Tokeniser.learn(annotated("{1}a {Bia}a {1ia}a a{B} {aia}a")),
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("IL-2 (3.5 mg), 1,000 at 12:30", "IL - 2 ( 3.5 mg ) , 1,000 at 12:30"),
        ("Kestrelbank's and O'Neill’s", "Kestrelbank 's and O'Neill ’s"),
        ("cafe\u0301 हिन्दी co\xadop", "cafe\u0301 हिन्दी co\xadop"),
        ("hi👨‍👩‍👧👍🏽🇳🇱🇧🇪❤️", "hi 👨‍👩‍👧 👍🏽 🇳🇱 🇧🇪 ❤️"),
        ("在IBM工作 ที่นี่", "在 IBM 工 作 ที่ นี่"),
        ("\ufeffa\u200bb\xa0c\td", "a\u200bb c d"),
        ("wait...what", "wait ... what"),
    ],
)
def test_default_tokens(text, tokens):
    assert split(text) == [tokens]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. R. Smith met Mrs. Lee. ", "They left."],
        ["It binds NF-kappa B. ", "The U.S. Senate agreed."],
        ["See Fig. 2, e.g. Paris, on E. coli. ", "p53 was absent."],
        ['"Why?" he asked. ', '"Because." ', "Fine!"],
        ["She flew from London and landed late in New\r\nYork with all of her\r\nluggage."],
        ["Dear Anna\r\n\r\n", "thanks"],
        ["Weekly report\n", "Sales rose in every one of the regions."],
        ["Bring\n", "- pens\n", "- ink\n", "1. Paper\n", "b) glue"],
        ["他说：“好。”", "我去北京！", "你呢"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    found = [sentence.replace(" ", "") for sentence in split("".join(sentences))]
    assert found == ["".join(sentence.split()) for sentence in sentences]


@given(st.lists(TEXTS, max_size=4), st.integers(0, 2))
def test_tokens_are_slices_that_cover_what_is_visible(tokenisers, texts, which):
    corpus = tokenisers[which].split(Corpus.from_texts(texts))
    edges = list(zip(corpus.token_start.tolist(), corpus.token_end.tolist(), strict=True))
    assert [corpus.text[a:b] for a, b in edges] == corpus.tokenised.words.strings()
    assert all(a < b for a, b in edges)
    for word in corpus.tokenised.words.strings():
        assert word == word.strip()
        assert len(word.split()) == 1 or word.startswith(">") or {"-", "\xad"} & {*word}
    for (_, a), (b, _) in pairwise([(0, 0), *edges, (len(corpus.text), 0)]):
        assert a <= b
        assert all(unicodedata.category(c)[0] in "ZC" for c in corpus.text[a:b])
    assert (np.diff(corpus.tokenised.sentences) > 0).all()


@given(st.lists(TEXTS, max_size=4), st.integers(0, 2))
def test_a_document_is_split_alike_in_any_batch(tokenisers, texts, which):
    corpus = tokenisers[which].split(Corpus.from_texts(texts))
    together = [sentences_of(corpus)[a:b] for a, b in pairwise(corpus.tokenised.documents)]
    assert together == [split(text, tokenisers[which]) for text in texts]


@given(st.lists(st.lists(TEXTS, max_size=5), max_size=4), TEXTS)
def test_whatever_is_learnt_from_tokens_survives_the_model_file(sentences, text):
    learnt = Tokeniser.learn(Corpus.from_tokens(Tokens.from_lists(sentences)))
    restored = store.loads(store.dumps(learnt.state(), "x"), "x", Tokeniser.restore, "x")
    assert split(text, restored) == split(text, learnt)


@pytest.mark.parametrize(
    ("training", "text", "tokens"),
    [
        ("IL-2 binds T-cell CD4+ sites", "IL-4 on B-cell CD8+.", "IL-4 on B-cell CD8+ ."),
        ("IL - 2 at 0 . 5 in T - cells", "IL-4 at 2.5", "IL - 4 at 2 . 5"),
        ("Ann 's dog is n't here", "Bob’s cat doesn't", "Bob ’s cat does n't"),
        ("de foto's van Anna's oma", "twee auto's", "twee auto's"),
        ("l' eau d' ici", "l'Europe d'abord", "l' Europe d' abord"),
        ("Dr. Li met J. Fox .", "Mr. A. Wu left.", "Mr. A. Wu left ."),
        ("我 去 北京 大学", "北京人去大学", "北京 人 去 大学"),
        ("1 9 9 8 年", "2001年", "2 0 0 1 年"),
    ],
)
def test_text_is_split_as_the_training_tokens_were(training, text, tokens):
    assert split(text, from_tokens(*[training] * 10)) == [tokens]


def test_a_hyphenated_ending_is_cut_if_training_often_cut_it():
    tokeniser = from_tokens(
        *["IL-2 -induced , IL-4 -induced or stress-induced , Tax -like"] * 10,
        *["a flu-like or wave-like"] * 20,
    )
    assert split("heat-induced Tax-like", tokeniser) == ["heat -induced Tax-like"]


def test_a_word_that_goes_on_after_a_long_words_dot_in_training_does_so_in_text():
    tokeniser = from_tokens(*["Orvan Pharma. Labs met Dr. Smith .", "They left ."] * 3)
    found = split("Zyxo Biotech. Labs is in London. Smith left", tokeniser)
    assert found == ["Zyxo Biotech. Labs is in London .", "Smith left"]


def test_a_capital_that_ends_sentences_is_no_initial():
    text = "It binds kappa B. Cells grow."
    assert len(split(text)) == 1
    assert len(split(text, from_tokens(*["It binds kappa B ."] * 3))) == 2


def test_headings_without_a_stop_are_found_where_training_had_many():
    tokeniser = from_tokens(
        *["Sport", "Late goal", "The team won .", "It was close .", "We left ."] * 25
    )
    found = split("We left. Sport Early goal The cup is ours.", tokeniser)
    assert found == ["We left .", "Sport", "Early goal", "The cup is ours ."]


def test_abbreviations_and_lower_case_sentences_are_learnt():
    assert len(split("Zie blz. 4 hier.")) == 2
    assert len(split("Zie blz. 4 hier.", from_tokens(*["Op blz. 3 staat het ."] * 2))) == 1
    assert len(split("We won. they lost.")) == 1
    assert len(split("We won. they lost.", from_tokens("all in lower case ."))) == 2
    assert len(split("play jazz\nstop", from_tokens("all in lower case"))) == 2


@pytest.mark.parametrize(
    ("training", "text", "tokens"),
    [
        ("Take {250}mg daily", "Take 40ml", "Take 40 ml"),
        ("in l'{Europe}", "d'Italie John's", "d ' Italie John 's"),
        ("an {Orvania}n in a {Belmoria}n van", "a Tavian man", "a Tavia n man"),
        ("an {Orvania}n van", "Orvanian Tavian", "Orvania n Tavian"),
        ("anti{viral} anti{fungal} acts", "antitumour ants", "anti tumour ants"),
        ("{서울}에서 {부산}에서", "대구에서", "대구 에서"),
        ("{Pari}s" + " {Paris}" * 20, "Paris", "Paris"),
    ],
)
def test_words_are_cut_where_spans_need_it(training, text, tokens):
    assert split(text, Tokeniser.learn(annotated(training))) == [tokens]


@given(st.lists(st.text("ab1B.'北", min_size=1, max_size=6), min_size=3, max_size=3))
def test_a_lone_span_is_reachable_wherever_it_lies_in_a_word(parts):
    corpus = annotated("{}{{{}}}{}".format(*parts))
    tokenised = Tokeniser.learn(corpus).split(corpus, annotated=True)
    assert list(tokenised.with_token_spans(tokenised.token_spans()).spans) == list(corpus.spans)


def test_no_sentence_ends_inside_a_gold_span():
    corpus = annotated("We saw {Oh! Calcutta} twice. It was long.")
    assert len(sentences_of(Tokeniser().split(corpus))) == 3
    assert len(sentences_of(Tokeniser().split(corpus, annotated=True))) == 2


def test_the_demo_text_is_split_into_the_demo_tokens(demo):
    tokeniser = Tokeniser.learn(sie.read(demo / "train.conll"))
    found = tokeniser.split(sie.read(demo / "test.jsonl")).tokenised.words.strings()
    assert found == sie.read(demo / "test.conll").tokenised.words.strings()


def test_stored_tables_of_the_wrong_size_are_refused():
    state = Tokeniser().state() | {"alone": np.zeros(3, bool)}
    with pytest.raises(sie.SieError, match="altered"):
        store.loads(store.dumps(state, "x"), "x", Tokeniser.restore, "x")


@pytest.mark.parametrize("spans", [1, 1000])
def test_spans_inside_one_long_token_take_room_in_step_with_its_length(spans):
    half = 4000 // spans
    corpus = annotated(("{" + "a" * half + "}" + "b" * half) * spans)
    learnt = Tokeniser.learn(corpus)  # Compiling is not to be counted.
    learnt.split(corpus)
    tracemalloc.start()
    words = Tokeniser.learn(corpus).split(corpus).tokenised.words.strings()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(words) > 1 and ["".join(words)] == corpus.texts()
    assert peak < 300 * len(corpus.text)
