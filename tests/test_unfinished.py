"""Unfinished annotation, as users bring it."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import sie
from sie.cli import execute
from sie.crossval import cross_validate
from sie.data import unknown
from sie.gathering import gather
from sie.scoring import score
from sie.workflow.splits import read_split

NAMES = {
    "PER": [a + b for a in ("Ad", "Bel", "Cor", "Dav", "Ed", "Fil") for b in ("a", "in", "o")],
    "LOC": [a + b for a in ("Gar", "Hol", "Ips", "Jar", "Kel") for b in ("by", "ton", "wich")],
}
SHAPES = ["we met PER in LOC", "ask PER about it", "the road to LOC is shut", "it rained all day"]


def records(count, seed=0, labels=("PER", "LOC")):
    """Sentences that all differ, of which a quarter have no entity."""
    chance, found = random.Random(seed), []
    for number in range(count):
        text, spans = "", []
        for word in f"{chance.choice(SHAPES)} on {seed}{number:04} .".split():
            name = chance.choice(NAMES.get(word, [word]))
            if word in labels:
                spans.append([len(text), len(text) + len(name), word])
            text += name + " "
        found.append({"text": text.strip(), "entities": spans})
    return found


def save(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def corpus(rows):
    return gather(rows, missing="negative")


def half_done(scattered=False):
    rows = records(200) + records(200, 1, labels=())
    return random.Random(0).sample(rows, len(rows)) if scattered else rows


TEST = corpus(records(200, 9))


@pytest.mark.parametrize("scattered", [False, True])
@pytest.mark.parametrize("format", ["doccano", "jsonl", "brat", "conll", "label-studio"])
def test_unopened_rows_do_no_harm(format, scattered, tmp_path, caplog):
    sie.write(corpus(half_done(scattered)), tmp_path / "export", format=format)
    assert sie.train(tmp_path / "export").evaluate(TEST).micro.f1 > 99
    assert caplog.text.count("as not annotated") == 1


def test_scattered_true_negatives_still_teach():
    data = gather(half_done(scattered=True))
    open_ = unknown.touched(data.unknown, data.offsets)
    assert not any("rained" in text for text in np.array(data.texts())[open_])


def test_a_block_of_true_negatives_is_not_taken_for_unopened_rows():
    assert not len(gather(sorted(records(800), key=lambda row: not row["entities"])).unknown)


def test_the_decision_can_be_overruled_either_way():
    assert not len(gather(half_done(), missing="negative").unknown)
    rows = records(100)
    assert len(gather(rows, missing="unknown").unknown) == sum(not r["entities"] for r in rows)
    with pytest.raises(sie.SieError, match="Use auto, unknown, negative"):
        sie.train(rows, missing="none")


@pytest.mark.parametrize("engine", ["joint", "svm", "baseline"])
@pytest.mark.parametrize("size", [900, 10])
def test_a_new_label_is_learnt_beside_old_files_without_it(engine, size, caplog):
    old = corpus(records(900, 1, labels=("PER",)))
    files = [*(old[at : at + size] for at in range(0, 900, size)), corpus(records(100))]
    assert sie.train(files, engine=engine).evaluate(TEST).micro.f1 > 95
    assert "as not annotated for LOC." in caplog.text
    assert "without entities" not in caplog.text


@pytest.mark.parametrize("second_seed", [0, 1])
def test_places_in_one_file_and_people_in_another(second_seed):
    files = [corpus(records(200, 0, ("LOC",))), corpus(records(200, second_seed, ("PER",)))]
    assert sie.train(files).evaluate(TEST).micro.f1 > 99


def test_joint_learns_from_binary_decisions_alone():
    chance, rows = random.Random(0), []
    for row in records(600):
        if len(row["entities"]) == 2:
            start, end, label = chance.choice(row["entities"])
            spans = [{"start": start, "end": end, "label": label}]
            rows.append({"text": row["text"], "spans": spans, "answer": "accept"})
    for view, is_sure in ("ner", True), ("ner_manual", False):
        model = sie.train([row | {"_view_id": view} for row in rows])
        found = model.tag("we met Belo in Garby on 7 .")
        assert ([e.label for e in found if e.confidence > 0.8] == ["PER", "LOC"]) == is_sure


def test_rejected_spans_teach():
    def asked(number, answer):
        spans = [{"start": 4, "end": 9, "label": "PER"}]
        text = f"ask Admin about it on {number} ."
        return {"text": text, "spans": spans, "answer": answer, "_view_id": "ner"}

    for answer, count in ("ignore", 1), ("reject", 0):
        model = sie.train(records(200) + [asked(number, answer) for number in range(30)])
        assert len(model.tag("ask Admin about it on 77 .")) == count


def test_scores_leave_out_unopened_rows_but_no_false_positive(tmp_path, capfd):
    model = sie.train(records(200, 5))
    model.save(tmp_path / "model.sie")
    trap = {"text": "ask Admin about it", "entities": []}
    gold = save(tmp_path / "gold.jsonl", [trap, *half_done()])
    sie.write(model.annotate(sie.read(gold)), tmp_path / "found.jsonl")
    commands = [
        ["evaluate", tmp_path / "model.sie", gold],
        ["evaluate", tmp_path / "model.sie", gold, "--report", tmp_path / "page.html"],
        ["score", gold, tmp_path / "found.jsonl"],
    ]
    for command in commands:
        wrong = []
        for more in [], ["--missing", "negative"]:
            assert execute([*map(str, command), "--json", *more]) == 0
            micro = json.loads(capfd.readouterr().out)["micro"]
            wrong.append(micro["predicted"] - micro["support"])
        assert wrong == [1, 1 + len(corpus(records(200, 1)).spans)]


def test_scores_count_what_is_known_of_a_partly_annotated_document():
    text, spans = "Ann Lee met Bob in Rome", [[0, 7, "PER"]]
    notes = {
        "unknown": [{"start": 0, "end": 23}],
        "rejected": [{"start": 19, "end": 23, "label": "PER"}],
    }
    found = [[0, 3, "PER"], [12, 15, "ORG"], [19, 23, "PER"]]
    scores = score(corpus([{"text": text, "entities": spans, **notes}]), corpus([(text, found)]))
    assert list(scores.matches.predicted) == [(0, 3, "PER"), (19, 23, "PER")]
    assert list(scores.labels) == ["PER"]


def test_a_doubtful_row_counts_in_scores():
    gold = corpus([("Ask Ada", [[4, 7, "PER"]]), ("Ask Bob", [])])
    found = corpus([("Ask Ada", [[4, 7, "PER"]]), ("Ask Bob", [[4, 7, "PER"]])])
    for confidence, precision in (0.85, 50), (1, 100):
        marked = unknown.marked(gold, np.array([8]), np.array([15]), confidence=confidence)
        assert score(marked, found).micro.precision == precision


def test_cross_validation_leaves_out_the_unknown_and_speaks_once(caplog):
    assert cross_validate(half_done(), 3, dev=TEST).scores.micro.f1 > 99
    assert caplog.text.count("not annotated") == caplog.text.count("no use of dev") == 1


def test_a_folder_of_rounds_trains_as_its_files_in_natural_order(tmp_path):
    rows = records(50)
    swapped = [{**row, "entities": [[0, 2, "PER"], [3, 5, "LOC"]]} for row in rows]
    folder = tmp_path / "rounds"
    save(folder / "round2.jsonl", swapped)
    save(folder / "round10.jsonl", [row for row in rows if row["entities"]])
    expected = list(gather([folder / "round2.jsonl", folder / "round10.jsonl"]))
    settings = {"files": [folder], "read": {}, "cuts": [], "outermost": False, "rounds": True}
    assert len(expected) == 50
    for data in (
        gather(folder),
        gather(sie.read(folder)),
        read_split(settings | {"missing": "auto"}),
    ):
        assert [row["entities"] for row in data] == [row["entities"] for row in expected]


@pytest.mark.parametrize("name", ["found.jsonl", "found.conll"])
def test_uncorrected_predictions_are_named(name, tmp_path, caplog):
    path = tmp_path / name
    sie.write(sie.train(records(50)).annotate(TEST), path)
    assert "predictions" not in caplog.text
    gather(path)
    assert f"{path} are a model's predictions" in caplog.text
    caplog.clear()
    path.write_text(path.read_text().replace("LOC", "PER", 1))
    gather(path)
    assert "predictions" not in caplog.text


def test_labels_that_differ_in_case_are_one(caplog):
    rows = [("Ann met Bob", [[0, 3, "PER"], [8, 11, "PER"]]), ("Eve left", [[0, 3, "Per"]])]
    assert sie.train(rows, engine="baseline").labels == ("PER",)
    assert "Took Per as PER" in caplog.text
    score(corpus(rows[1:]), corpus([("Eve left", [[0, 3, "PER"]])]))
    assert "Per in the gold data is PER in the prediction" in caplog.text


def test_a_raw_file_leaves_the_others_their_tokens_and_tags(tmp_path):
    rows = "".join(f"{name} NNP B-PER\nran-off VBD O\n\n" for name in NAMES["PER"])
    (tmp_path / "a.conll").write_text(rows)
    save(tmp_path / "b.jsonl", [{"text": "Zed ran-off", "entities": [[0, 3, "PER"]]}])
    assert gather(tmp_path).tokenised.words.strings()[-4:] == ["Filo", "ran-off", "Zed", "ran-off"]
    assert sorted(sie.train(tmp_path, engine="svm").pos_tagger.tags) == ["NNP", "VBD"]


@pytest.mark.parametrize(
    "name",
    [
        "conll2002-nl/ned.testa",
        "conll2002-es/esp.testa",
        "ncbi-disease/train.tsv",
        "wnut17/wnut17train.conll",
        "crossner-science/dev.txt",
    ],
)
def test_nothing_is_unknown_in_a_finished_corpus(name, corpora):
    whole = sie.read(corpora / name, encoding="latin-1" if "2002" in name else None)
    tokens = replace(
        whole.tokenised, documents=np.arange(len(whole.tokenised.sentences)), marked=True
    )
    rows = sie.Corpus.from_tokens(tokens, whole.token_spans())
    assert gather(whole) is whole
    for size in (10, 200, len(rows)):
        assert not len(gather([rows[at : at + size] for at in range(0, len(rows), size)]).unknown)


def test_a_new_label_is_noticed_although_its_words_never_recur():
    def rows(first, count, labels):
        texts = [
            (f"ask Ann about {n * 7919:x}q soon, " + "and so on " * 30) for n in range(first, count)
        ]
        return corpus(
            [(t, [[4, 7, "PER"], [14, t.index(" soon"), "CODE"]][:labels]) for t in texts]
        )

    assert gather([rows(10, 200, 1), rows(0, 10, 2)]).unknown.labels == ("CODE",)
