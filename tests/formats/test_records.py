"""The JSON formats: the project's own, doccano, Prodigy, Label Studio and Hugging Face."""

import json

import pytest

import sie
from sie import formats
from sie.data.spans import CharSpans

TEXT, ADA = "Ask Ada now", [("PER", "Ada")]
SPAN = {"start": 4, "end": 7, "label": "PER"}
OFFSETS = {"start_offset": 4, "end_offset": 7, "label": "PER"}
VALUE = {"start": 4, "end": 7, "labels": ["PER"]}


def annotation(value=VALUE, **more):
    others = [{"type": "choices", "value": {"choices": ["x"]}}, {"type": "relation"}]
    return {"result": [*others, {"type": "labels", "value": value}], **more}


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "entities": [SPAN]},
        {"text": TEXT, "entities": [[4, 7, "PER"]]},
        {"text": TEXT, "label": [[4.0, "7", "PER"]], "score": float("nan")},
        {"text": TEXT, "labels": [[3, 8, "PER"], [4, 7, "PER"], [3, 4, "PER"]]},
        {"text": TEXT, "data": {"source": "the web"}, "label": [[4, 7, " PER "]]},
        {"data": TEXT, "label": [[4, 7, "PER"]]},
        {"text": TEXT, "entities": [OFFSETS], "relations": []},
        {"text": TEXT, "annotations": [OFFSETS]},
        {"text": TEXT, "spans": [SPAN, {**SPAN, "start": 0, "answer": "reject"}]},
        {"text": TEXT, "spans": [SPAN], "label": "NEWS", "answer": "accept"},
        {
            "data": {"url": "http://example.org/a/long/way", "text": TEXT},
            "annotations": [annotation()],
        },
        {"data": {"body": TEXT, "n": "7"}, "completions": [annotation()]},
        {"id": 1, "body": TEXT, "ner": [{**VALUE, "text": "Ada"}], "annotation_id": 3},
        {"tokens": TEXT.split(), "tags": ["O", "B-PER", "O"]},
        {"text": TEXT, "tokens": TEXT.split(), "ner_tags": ["O", "U-PER", "O"]},
    ],
)
@pytest.mark.parametrize("shape", ["line", "array", "indented"])
def test_each_tools_records_are_told_by_their_content(record, shape, found):
    text = json.dumps(
        [record] if shape == "array" else record, indent=2 if shape != "line" else None
    )
    assert found(f"\ufeff\n{text}\r\n\n") == ADA


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ("[1]", "must be an object"),
        ('{"label": []}', "has no text"),
        ('{"text": "abc", "label": [[2, 1, "X"]]}', "does not lie in"),
        ('{"text": "abc", "label": [[-1, 1, "X"]]}', "does not lie in"),
        ('{"text": "a😀", "label": [[0, 99999999999999999999, "X"]]}', "does not lie in"),
        ('{"text": "abc", "label": [[0, 1]]}', "not understood"),
        ('{"text": "abc", "label": [[0, 1.5, "X"]]}', "not understood"),
        ('{"text": "abc", "label": "X"}', "list of spans"),
        ('{"text": "abc", "label": [{"start": 0, "end": 1, "label": "X", "text": "b"}]}', "quotes"),
    ],
)
def test_a_bad_record_is_named_by_its_line(line, cause, found):
    with pytest.raises(sie.SieError, match=f"a.jsonl:3: .*{cause}"):
        found('{"text": "abc", "label": [[0, 1, "X"]]}\n\n' + line, "a.jsonl")


def test_texts_alone_can_be_tagged_but_not_learnt_from(save):
    path = save([{"text": "One", "id": 7}, {"text": "Half \ud83d"}], "a.jsonl")
    [batch] = formats.stream(path)
    assert (batch.ids, batch.texts()) == (["7", "2"], ["One", "Half \ud83d"])
    with pytest.raises(sie.SieError, match="No record has annotations"):
        sie.read(path)


@pytest.mark.parametrize("shift", [0, 2])
def test_word_edges_show_whether_doccano_counted_utf16(shift, found):
    record = {"text": "🎉🎉 Ada Moss is here today", "label": [[3 + shift, 11 + shift, "PER"]]}
    assert found([record]) == [("PER", "Ada Moss")]


def test_doccano_rows_without_entities_are_kept(save):
    records = [{"text": TEXT, "label": [[4, 7, "PER"]]}, {"text": "No.", "label": []}]
    assert len(sie.read(save(records))) == 2


def test_doccano_label_ids_can_be_named(found, caplog):
    records = [{"text": TEXT, "annotations": [{**OFFSETS, "label": 1}]}]
    assert found(records, labels=["LOC", "PER"]) == ADA
    assert found(records) == [("1", "Ada")]
    assert "--labels" in caplog.text


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"ground_truth": True, "created_at": "2020"}, {"created_at": "2024"}),
        ({"created_at": "2024"}, {"created_at": "2020"}),
        ({"created_at": "2020"}, {"created_at": "2024", "was_cancelled": True}),
        ({}, {"skipped": True}),
    ],
)
def test_label_studio_takes_the_ground_truth_or_else_the_latest(right, wrong, found):
    annotations = [annotation(**right), annotation({**VALUE, "labels": ["LOC"]}, **wrong)]
    assert found([{"data": {"text": TEXT}, "annotations": annotations}]) == ADA


def test_json_min_gives_one_document_a_task(found):
    old = {"id": 1, "text": TEXT, "label": [], "annotation_id": 1, "created_at": "2020"}
    new = {**old, "label": [VALUE], "annotation_id": 2, "created_at": "2021"}
    assert found([new, old, {"id": 2, "text": "Unseen", "annotation_id": ""}]) == ADA


def test_label_studio_quotes_show_that_crlf_counted_as_one(found):
    value = {"start": 4, "end": 12, "text": "Ada\\nMoss", "labels": ["PER"]}
    task = {"data": {"text": "Ask\r\nAda\r\nMoss"}, "annotations": [annotation(value)]}
    assert found([task]) == [("PER", "Ada\r\nMoss")]


def test_predictions_are_not_annotations_but_their_tasks_can_be_tagged(save):
    path = save([{"data": {"text": TEXT}, "predictions": [annotation()]}])
    with pytest.raises(sie.SieError, match="predictions do not count"):
        sie.read(path)
    assert next(formats.stream(path)).texts() == [TEXT]


def test_tokens_and_tags_of_unequal_length_are_refused(found):
    with pytest.raises(sie.SieError, match=":1: This record has 2 tokens and 1 tags"):
        found([{"tokens": ["a", "b"], "ner_tags": ["O"]}])


def test_an_integer_tag_beyond_the_labels_is_refused(found):
    records = [{"tokens": ["a"], "ner_tags": [tag]} for tag in (1, 2)]
    with pytest.raises(sie.SieError, match=":2: The tag 2 .* --labels"):
        found(records, labels=["O", "B-X"])


@pytest.fixture
def written(tmp_path):
    def written(format):
        corpus = sie.Corpus.from_texts(["😀 Take 250mg"], ["n1"])
        corpus.spans = CharSpans.of([(7, 10, "DOSE")], [0.75])
        sie.write(corpus, tmp_path / "out", format=format)
        return json.loads((tmp_path / "out").read_text())

    return written


def test_doccano_gets_offsets_as_its_page_counts_them(written):
    assert written("doccano")["label"] == [[8, 11, "DOSE"]]


def test_prodigy_gets_tokens_that_fit_its_spans(written):
    task = written("prodigy")
    [span] = task["spans"]
    assert span["token_start"] == span["token_end"] == 2
    assert task["tokens"][2] == {"text": "250", "start": 7, "end": 10, "id": 2, "ws": False}
    assert [token["ws"] for token in task["tokens"]] == [True, True, False, False]


def test_label_studio_gets_a_models_spans_as_predictions_only(written):
    [task] = written("label-studio")
    assert set(task) == {"data", "predictions"}
    assert task["predictions"][0]["result"] == [
        {
            **{"id": "e0", "from_name": "label", "to_name": "text", "type": "labels"},
            "value": {"start": 7, "end": 10, "text": "250", "labels": ["DOSE"]},
            "score": 0.75,
        }
    ]


def test_every_doccano_record_has_the_same_keys(tmp_path):
    """Its importer turns a key that only some records have into NaN, and then imports nothing."""
    sie.write(sie.Corpus.from_texts(["😀 Ada", "Ada", ""]), tmp_path / "a", format="doccano")
    records = map(json.loads, (tmp_path / "a").read_text().splitlines())
    assert len(set(map(tuple, records))) == 1


def task(data, kind, **value):
    result = {"type": kind, "to_name": "shown", "value": value}
    return [{"data": data, "annotations": [{"result": [result]}]}]


def test_label_studio_spans_may_be_in_paragraphs(found):
    data = {"title": "x", "talk": [{"author": "A", "text": "Hello"}, {"text": "😀 Ada"}]}
    value = {"start": "1", "end": "1", "startOffset": 3, "endOffset": 6, "text": "Ada"}
    assert found(task(data, "paragraphlabels", **value, paragraphlabels=["PER"])) == ADA


def test_label_studio_spans_in_html_count_the_text_that_is_shown(found):
    data = {"html": "<p>Q&amp;A</p><p><b>Ada</b></p>"}
    value = {"start": "/p[2]", "end": "/p[2]", "startOffset": 0, "endOffset": 3, "text": "Ada"}
    value["hypertextlabels"] = ["PER"]
    offsets = {"start": 3, "end": 6}
    assert found(task(data, "hypertextlabels", **value, globalOffsets=offsets)) == ADA
    with pytest.raises(sie.SieError, match="spans in HTML"):
        found(task(data, "hypertextlabels", **value))


def shifted(left, right):
    texts = {"We saw Tarnop, then left.": 7, "In Orvale it rains.": 3, "So Kelvin Ltd won": 3}
    return [
        {"text": text, "entities": [[start + left, start + 6 + right, "X"]]}
        for text, start in texts.items()
    ]


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [
        (1, 1, "'arnop,' for 'Tarnop'. They seem to count from 1."),
        (0, -1, "include the end"),
        (1, 0, "count from 1 and include the end"),
        (-1, -1, "one character early"),
        (0, 1, "one character late"),
    ],
)
def test_offsets_that_are_all_off_by_one_are_refused_with_the_cause(left, right, cause, found):
    with pytest.raises(sie.SieError, match=f"input:1: Its offsets are off by one.*{cause}"):
        found(shifted(left, right))


@pytest.mark.parametrize(
    ("text", "span"),
    [("Ada left", {"end": 4}), ("50% off", {"end": 3}), ("Adas hat", {"end": 3, "text": "Ada"})],
)
def test_spans_that_only_look_shifted_are_read(text, span, found):
    assert len(found([{"text": text, "entities": [{"start": 0, "label": "X", **span}]}] * 9)) == 9
