import tracemalloc
from itertools import permutations

import numpy as np
import pytest

import sie
from sie.cli import execute
from sie.formats.unlabelled import text_batches
from sie.model import to_bytes
from sie.settings import Settings
from sie.teaching import chosen_passages


@pytest.fixture(scope="module")
def corpus(demo):
    return sie.read(demo / "train.jsonl")


@pytest.fixture(scope="module")
def teacher(corpus):
    return sie.train(corpus)


def f1(model, demo, label=None):
    scores = model.evaluate(demo / "test.jsonl")
    return dict(scores.rows())[label].f1 if label else scores.micro.f1


def without(corpus, label):
    return [
        row | {"entities": [e for e in row["entities"] if e["label"] != label]} for row in corpus
    ]


@pytest.mark.parametrize("engine", ["joint", "baseline"])
def test_a_student_learns_from_any_teacher(corpus, demo, engine):
    teacher = sie.train(corpus, engine=engine)
    student = sie.train(corpus[:4], teacher=teacher, unlabelled=corpus[4:].texts())
    assert f1(student, demo) > max(f1(sie.train(corpus[:4]), demo) + 15, 70)


def test_the_student_of_an_encoder_holds_none(corpus, tiny_encoder, demo, tmp_path):
    sie.train(corpus, encoder=tiny_encoder).save(tmp_path / "teacher.sie")
    (tmp_path / "text.txt").write_text("\n\n".join(corpus.texts()), "utf-8")
    lesson = [
        "--teacher",
        str(tmp_path / "teacher.sie"),
        "--unlabelled",
        str(tmp_path / "text.txt"),
    ]
    command = ["train", str(demo / "test.jsonl"), *lesson, "--budget", "2000", "-o"]
    assert execute([*command, str(tmp_path / "m.sie")]) == 0
    student = sie.load(tmp_path / "m.sie")
    assert not student.has_encoder
    assert 1500 < student.about["data"]["taught_tokens"] <= 2000
    assert execute([*command, str(tmp_path / "teacher.sie")]) == 1


@pytest.mark.parametrize("seed", range(4))
def test_annotations_outweigh_the_teacher(seed):
    def said(label):
        return [(f"Case {n}: Zyxo called.", {"entities": [(9, 13, label)]}) for n in range(10, 40)]

    other = [
        ("Ada left.", {"entities": [(0, 3, "PER")]}),
        ("Acme fell.", {"entities": [(0, 4, "ORG")]}),
    ]
    text = [f"Case {n}: Zyxo called." for n in range(40, 70)]
    student = sie.train(
        said("ORG") + other, teacher=sie.train(said("PER") + other), unlabelled=text, seed=seed
    )
    assert student.tag("Case 99: Zyxo called.")[0].label == "ORG"


def test_a_label_that_only_one_side_has_is_not_unlearnt(corpus, teacher, demo):
    text, narrow = corpus[12:].texts(), sie.train(without(corpus, "PERSON"))
    student = sie.train(corpus[:12], teacher=narrow, unlabelled=text)
    assert f1(student, demo, "PERSON") > f1(sie.train(corpus[:12]), demo, "PERSON") - 5
    student = sie.train(without(corpus[:12], "PERSON"), teacher=teacher, unlabelled=text)
    assert f1(student, demo, "PERSON") > f1(teacher, demo, "PERSON") - 10


def test_what_the_annotations_leave_unknown_is_not_taught_as_no_entity(corpus, teacher, demo):
    partial = [
        row | {"unknown": [{"start": 0, "end": len(row["text"]), "label": "PERSON"}]}
        for row in without(corpus[6:30], "PERSON")
    ]
    student = sie.train([*corpus[:6], *partial], teacher=teacher, unlabelled=corpus[30:])
    assert f1(student, demo, "PERSON") > f1(teacher, demo, "PERSON") - 12


def test_the_student_is_the_same_at_any_thread_count(corpus, teacher):
    lesson = {"teacher": teacher, "unlabelled": corpus, "budget": 2000}
    one, three = (sie.train(corpus[:4], threads=count, **lesson) for count in (1, 3))
    assert to_bytes(one) == to_bytes(three)


def test_doubtful_passages_are_chosen_and_each_only_once(corpus):
    pupil, dull = (
        sie.train(corpus[:4]),
        list(map(" ".join, permutations(["it", "was", "the", "of", "them", "and", "a"]))),
    )
    text = [*dull, *corpus[4:].texts() * 3]
    chosen = chosen_passages(pupil, text_batches(text), Settings(budget=4000))
    assert len(set(chosen)) == len(chosen)
    assert len(set(chosen) - set(dull)) > 0.4 * len(corpus[4:])  # by chance, a tenth


def test_a_text_of_any_size_takes_the_same_memory(corpus, teacher, tmp_path, monkeypatch):
    monkeypatch.setattr("sie.formats.common.source.BATCH", 50_000)
    monkeypatch.setattr("sie.formats.plain.text.LONGEST", 100_000)
    words, peaks = np.array(" ".join(corpus.texts()).split()), []
    for lines in (100, 2000, 20_000):
        rows = np.random.default_rng(0).choice(words, (lines, 20))
        (tmp_path / "text.txt").write_text("\n".join(map(" ".join, rows)), "utf-8")
        tracemalloc.start()
        chosen_passages(
            teacher, text_batches(tmp_path / "text.txt"), Settings(budget=999, threads=1)
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"unlabelled": None}, "needs both"),
        ({"teacher": None}, "needs both"),
        ({"unlabelled": "nope.txt"}, "nope.txt: There is no such file"),
        ({"unlabelled": ["my notes.txt"]}, "my notes.txt: There is no such file"),
        ({"unlabelled": []}, "no sentence"),
        ({"unlabelled": ["Ada left.", None]}, r"\[1\] is None"),
        ({"budget": 0}, "budget is 0"),
        ({"encoder": "bert"}, "no encoder"),
        ({"engine": "svm"}, "makes no use of teacher"),
    ],
)
def test_a_wrong_lesson_is_refused(corpus, teacher, keywords, message):
    with pytest.raises(sie.SieError, match=message):
        sie.train(corpus[:2], **{"teacher": teacher, "unlabelled": corpus} | keywords)
