import socket

import pytest

import sie

TEXT = "😀 Maria Lopez moved to Leeds in 2019."
SETUP = """<View><Text name="story" value="$body"/><Labels name="ner" toName="story">
  <Label value="PERSON"/><Label value="PLACE"/><Label value="DATE"/><Label value="ORGANISATION"/>
</Labels></View>"""


def predict(client, *data, setup=SETUP):
    body = {"tasks": [{"data": fields} for fields in data], "label_config": setup}
    return client.post("/predict", json=body).json()["results"]


def version(client, setup=SETUP):
    return client.post("/setup", json={"schema": setup}).json()["model_version"]


def regions(prediction):
    return [
        (
            region["from_name"],
            region["to_name"],
            region["value"]["text"],
            *region["value"]["labels"],
        )
        for region in prediction["result"]
    ]


def test_predictions_use_the_setups_names_and_count_code_points(client):
    (prediction,) = predict(client, {"text": "We moved to York.", "body": TEXT})
    assert regions(prediction) == [
        ("ner", "story", e["text"], e["label"]) for e in client.tag(TEXT)[0]
    ]
    value = prediction["result"][-1]["value"]
    assert TEXT[value["start"] : value["end"]] == "2019"
    assert prediction["model_version"] == "sie" != version(client)


def test_labels_are_matched_as_label_studio_names_them(client, caplog):
    setup = """<View><Text name="t" value="$a.b"/>
      <Labels name="where" toName="t"><View><Label value="Place" alias="loc"/></View></Labels>
      <Labels name="when" toName="t"><Label value="Time" predicted_values="YEAR, DATE"/></Labels>
    </View>"""
    (prediction,) = predict(client, {"a": {"b": TEXT}}, setup=setup)
    assert regions(prediction) == [("where", "t", "Leeds", "loc"), ("when", "t", "2019", "Time")]
    assert version(client, setup) == version(client, setup)
    assert caplog.text.count("has no label ORGANISATION, PERSON") == 1


def test_each_labelled_text_of_a_task_is_tagged(client):
    setup = """<View><Text name="one" value="$a"/><Text name="two" value="$b"/>
      <Text name="hint" value="$c"/><Labels name="ner" toName="one,two" value="$labels"/></View>"""
    data = {"a": "We moved to Leeds.", "b": "It opened in 2019.", "c": TEXT}
    (prediction,) = predict(client, data, setup=setup)
    assert regions(prediction) == [("ner", "one", "Leeds", "PLACE"), ("ner", "two", "2019", "DATE")]
    assert len({region["id"] for region in prediction["result"]}) == 2


def test_a_task_without_text_gets_no_prediction_and_stops_no_other(client):
    results = predict(client, {}, {"body": None}, {"body": 7}, None, {"body": ""}, {"body": TEXT})
    assert results[:4] == [[]] * 4 and results[5]["result"]
    assert (results[4]["result"], results[4]["score"]) == ([], 1)


def test_the_lowest_scores_are_the_most_uncertain_documents(client, model_file, demo):
    texts = sie.read(demo / "test.jsonl").texts()
    chosen = sie.most_uncertain(sie.load(model_file), texts, 3)
    scores = [own["score"] for own in predict(client, *({"body": text} for text in texts))]
    lowest = sorted(zip(scores, texts, strict=True))[:3]
    assert {text for _, text in lowest} == set(chosen.texts())


@pytest.mark.parametrize(
    "setup",
    [None, "<View>", SETUP.replace("Text", "Image"), SETUP.replace('y"/>', 'y" valueType="url"/>')],
    ids=["none", "cut", "image", "link"],
)
def test_a_setup_without_text_to_label_is_refused(client, setup):
    response = client.post("/setup", json={"schema": setup})
    assert response.status_code == 422 and "labelling setup" in response.json()["detail"]


def test_no_address_in_a_request_is_fetched(client):
    with socket.create_server(("127.0.0.1", 0)) as trap:
        url = f"http://127.0.0.1:{trap.getsockname()[1]}/"
        assert client.post("/setup", json={"schema": SETUP, "hostname": url}).ok
        client.post("/setup", json={"schema": f'<!DOCTYPE View SYSTEM "{url}">{SETUP}'})
        assert predict(client, {"body": url}) and client.tag(url)
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()
