import logging

import pytest

import sie
from sie.cli import execute
from sie.model import to_bytes


@pytest.fixture(scope="module")
def corpus(demo):
    return sie.read(demo / "train.jsonl")


@pytest.fixture(scope="module")
def rules(corpus):
    """A third of the names."""
    listed = {}
    for name, label in sorted({(corpus.text[a:b], label) for a, b, label in corpus.spans})[::3]:
        listed.setdefault(label, {"names": []})["names"].append(name)
    return listed


def f1(model, demo):
    return model.evaluate(demo / "test.jsonl").micro.f1


def test_text_teaches_names_that_the_rules_lack(corpus, rules, demo):
    model = sie.train(rules=rules, unlabelled=corpus.texts(), threads=1)
    assert f1(model, demo) > f1(sie.train(rules=rules), demo) + 15
    again = sie.train(rules=rules, unlabelled=iter(corpus.texts()), threads=2)
    assert to_bytes(again) == to_bytes(model)


def test_an_encoder_can_help_to_label(corpus, rules, demo, tiny_encoder):
    model = sie.train(rules=rules, unlabelled=corpus, encoder=tiny_encoder, threads=1)
    assert model.has_encoder
    assert f1(model, demo) > f1(sie.train(rules=rules), demo) + 10


def test_no_more_text_is_kept_than_the_budget(corpus, rules):
    model = sie.train(rules=rules, unlabelled=corpus, budget=1000, threads=1)
    assert 500 < model.about["data"]["tokens"] <= 1000


def test_text_helps_a_few_annotations(corpus, rules, demo):
    alone = sie.train(corpus[:1], rules=rules, threads=1)
    both = sie.train(corpus[:1], rules=rules, unlabelled=corpus[1:], threads=1)
    assert f1(both, demo) > f1(alone, demo) + 3


def test_text_is_left_out_where_the_annotations_teach_more(corpus, rules, caplog):
    caplog.set_level(logging.INFO)
    both = sie.train(corpus[:30], rules=rules, unlabelled=corpus[30:], threads=1)
    assert to_bytes(both) == to_bytes(sie.train(corpus[:30], rules=rules, threads=1))
    assert "the text is not used" in caplog.text


@pytest.mark.parametrize("texts", [["Zyxo"], ["We met Zyxo.", "So did Ann."], list("ABCDEFG")])
def test_a_few_matches_make_a_model_and_a_warning(texts, caplog):
    rules = {"X": {"names": ["Zyxo", *"ABCDEFG"]}, "Y": {"regex": r"\d+"}}
    model = sie.train(rules=rules, unlabelled=sie.Corpus.from_texts(texts), threads=1)
    assert ("7", "Y") in [(e.text, e.label) for e in model.tag("Zyxo has 7")]
    assert "fewer than 5 different matches of" in caplog.text


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"unlabelled": ["Nothing is here."]}, "match nothing in the unlabelled text"),
        ({"unlabelled": ["We met Zyxo."], "engine": "svm"}, "cannot learn from unlabelled"),
        ({"encoder": "some/encoder"}, "Rules alone train nothing"),
        ({"rules": {"X": {"never": ["Zyxo"]}}}, "no names or regex"),
        ({"rules": None}, "nothing to learn from"),
    ],
)
def test_what_cannot_teach_is_refused(keywords, message):
    with pytest.raises(sie.SieError, match=message):
        sie.train(**{"rules": {"X": {"names": ["Zyxo"]}}} | keywords)


def test_the_command_needs_no_annotations_and_spares_the_lists(demo, rules, tmp_path, capfd):
    label, own = next(iter(rules.items()))
    (tmp_path / "names.txt").write_text("\n".join(own["names"]), "utf-8")
    (tmp_path / "r.yaml").write_text(f"{label}:\n  names: names.txt\n")
    command = ["train", "--rules", str(tmp_path / "r.yaml"), "-o"]
    for more in ([], ["--unlabelled", str(demo / "train.jsonl")]):
        assert execute([*command, str(tmp_path / "m.sie"), *more]) == 0
        assert f"stored rules for {label}" in capfd.readouterr().err
        assert [e.label for e in sie.load(tmp_path / "m.sie").tag(own["names"][0])] == [label]
    assert execute([*command, str(tmp_path / "names.txt")]) == 1


def test_500_dutch_names_beat_look_up_by_15(corpora):
    train, dev = (sie.read(corpora / "conll2002-nl" / name) for name in ("ned.train", "ned.testa"))
    rules = {}
    for name, label in list({train.text[a:b]: label for a, b, label in train.spans}.items())[::11][
        :500
    ]:
        rules.setdefault(label, {"names": []})["names"].append(name)
    plain, learnt = (sie.train(rules=rules, unlabelled=text) for text in (None, train))
    assert learnt.evaluate(dev).micro.f1 > max(plain.evaluate(dev).micro.f1 + 15, 50)
