import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import sie
from sie.crossval import cross_validate
from sie.data.spans import CharSpans


def about(*documents):
    """A document for each list of names, with a sentence for each name. "" is no entity."""
    parts = []
    for number, names in enumerate(documents):
        for_name = [f"We met {name or f'nobody {number}'} today. " for name in names]
        starts = [len("".join(for_name[:i])) + 7 for i in range(len(names))]
        spans = [(at, at + len(n), "PER") for at, n in zip(starts, names, strict=True) if n]
        parts.append(replace(sie.Corpus.from_texts(["".join(for_name)]), spans=CharSpans.of(spans)))
    return sie.Corpus.concatenate(parts)


def look_up(corpus, folds=5, **options):
    """The look-up baseline finds a name only if it was in the training folds."""
    return cross_validate(corpus, folds, engine="baseline", **options)


@pytest.mark.parametrize("name", ["train.conll", "train.jsonl"])
def test_every_entity_is_tested_once(demo, name):
    result = look_up(demo / name)
    assert result.scores.micro.support == len(sie.read(demo / name).spans)
    assert len(result.fold_f1) == 5
    assert min(result.fold_f1) < result.scores.micro.f1 < max(result.fold_f1)


def test_the_seed_fixes_the_folds(demo):
    first, again, other = (look_up(demo / "train.conll", seed=s).fold_f1 for s in (0, 0, 1))
    assert first == again != other


def test_a_document_counts_once_and_is_not_tested_on_its_copies():
    scores = look_up(about(*[[f"Name{letter}"] * 4 for letter in "abcdef" * 3])).scores
    assert (scores.micro.support, scores.micro.recall) == (24, 0)


def test_few_documents_are_cut_into_runs_and_their_copies_alike(caplog):
    names = [f"Name{a}{b}" for a in "abcdefg" for b in "abcdefg"]
    scores = look_up(about(names, names, ["Ada"])).scores
    assert (scores.micro.support, scores.micro.recall) == (50, 0)
    assert "fewer than 5 different documents" in caplog.text


def test_a_file_without_document_marks_is_cut_into_runs(demo, tmp_path, caplog):
    lines = (demo / "train.conll").read_text().splitlines(keepends=True)
    (tmp_path / "a.conll").write_text("".join(line for line in lines if "DOCSTART" not in line))
    assert look_up(tmp_path / "a.conll").scores.micro.support == 595
    assert "no document marks" in caplog.text


def test_a_doubled_file_without_document_marks_is_not_tested_on_its_copy(tmp_path):
    (tmp_path / "a.conll").write_text("".join(f"Name{i}\tB-PER\n\n" for i in range(203)) * 2)
    scores = look_up(tmp_path / "a.conll").scores
    assert (scores.micro.support, scores.micro.recall) == (203, 0)


def test_scarce_entities_are_spread_over_the_folds():
    corpus = about(["Ada"], ["Ada", ""], *[[""]] * 10)
    for seed in range(5):
        assert look_up(corpus, 3, seed=seed).fold_f1 == [100, 100, None]


def test_a_fold_with_all_the_entities_misses_them(caplog):
    result = look_up(about(["Ada"], [""], [""]), 3, learning_curve=True)
    assert result.fold_f1 == [0, None, None]
    assert "has all the entities" in caplog.text and "annotate much more" in result.reading()


@pytest.mark.parametrize(
    ("documents", "folds", "message"),
    [([["Ada", "Bo"]], 5, "the data has 2"), ([[""]], 2, "no entities"), ([["Ada"]], 1, "2 up")],
)
def test_too_little_data_is_refused(documents, folds, message):
    with pytest.raises(sie.SieError, match=message):
        look_up(about(*documents), folds)


def test_a_rising_curve_says_that_annotation_pays(demo, tmp_path):
    result = cross_validate(demo / "train.conll", 3, learning_curve=True)
    points = json.loads(json.dumps(result.as_dict()))["learning_curve"]
    assert [point["f1"] for point in points] == sorted(point["f1"] for point in points)
    assert points[-1]["entities"] == round(595 * 2 / 3)
    result.save_curve(tmp_path / "curve.svg")
    assert "should pay" in "".join(ElementTree.parse(tmp_path / "curve.svg").getroot().itertext())


def test_a_flat_curve_says_that_it_would_not():
    assert "flattened" in look_up(about(*[["Ada", ""]] * 200), learning_curve=True).reading()


@pytest.mark.parametrize("documents", [[["Ada", ""]] * 20, [["Ada", ""] * 100] * 2])
def test_too_little_data_is_not_called_a_flat_curve(documents):
    assert "uncertain" in look_up(about(*documents), 2, learning_curve=True).reading()
