import json
import shutil
import subprocess
import sys

import pytest

import sie

TAGGED = "results/collections/news.jsonl"


@pytest.fixture
def work(project, demo):
    made = project(collections={"news": {"model": "m.sie", "input": "texts"}}, shard_mb=0.9)
    sie.train(demo / "train.jsonl").save(made / "m.sie")
    texts = sie.read(demo / "train.jsonl").texts()
    (made / "texts/deeper").mkdir(parents=True)
    for number, text in enumerate(texts[:6]):
        (made / f"texts/{'deeper/' * (number % 2)}{number} é.txt").write_text(text + "\u2028.")
    (made / "texts/empty.txt").touch()
    (made / "texts/tokens.conll").write_bytes((demo / "test.conll").read_bytes())
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    (made / "texts/large.jsonl").write_text(lines * (2_500_000 // len(lines)))
    return made


def assert_equals_one_sie_tag(work, *options):
    command = [sys.executable, "-m", "sie", "tag", "m.sie", "texts", *options]
    assert (work / TAGGED).read_bytes() == subprocess.check_output(command, cwd=work.folder)


def test_tables_keep_their_ids_and_fields_in_shards(project, demo):
    pandas = pytest.importorskip("pandas")
    entry = {"model": "m.sie", "input": "texts", "text_column": "said", "id_column": "key"}
    work = project(collections={"news": entry})
    sie.train(demo / "train.jsonl").save(work / "m.sie")
    (work / "texts").mkdir()
    (work / "texts/a.csv").write_text("key;said;text\n007;Maria Lopez left.;x\n")
    (work / "texts/b.jsonl").write_text('{"key": 8, "said": null, "price": 1.10}\n')
    table = {"key": [9], "said": ["Hi"], "share": [0.1], "on": pandas.to_datetime(["2020-01-02"])}
    pandas.DataFrame(table).to_parquet(work / "texts/c.parquet")
    work.jobs(TAGGED)
    assert [json.loads(line)["id"] for line in (work / TAGGED).open()] == ["007", 8, 9]
    assert_equals_one_sie_tag(work, "--text-column", "said", "--id-column", "key")


def test_shards_give_the_output_of_one_sie_tag_and_only_what_changed_is_tagged_again(work, demo):
    shards = work.jobs(TAGGED).count("tag_shard")
    assert shards >= 3
    assert_equals_one_sie_tag(work)

    (work / "texts/1 new.txt").write_text("Maria Lopez left Leeds on Monday.")
    (work / "texts/2 é.txt").unlink()
    before = set(work.folder.glob("results/collections/news/tagged/*"))
    assert work.jobs(TAGGED) == ["join_shards", "split_collection", "tag_shard"]
    (new,) = set(work.folder.glob("results/collections/news/tagged/*")) - before
    assert len(new.read_text().splitlines()) == 1
    assert_equals_one_sie_tag(work)

    sie.train(demo / "test.jsonl").save(work / "m.sie")
    assert work.jobs(TAGGED, "--dry-run") == ["join_shards", *["tag_shard"] * (shards + 1)]
    shutil.rmtree(work / "results/collections/news")
    assert "join_shards" in work.jobs(TAGGED, "--dry-run")


def test_a_failed_shard_reruns_alone(work):
    work.run("results/collections/news/shards/order.json")
    batch = next(work.folder.glob("results/collections/news/shards/*/000000"))
    whole = batch.read_bytes()
    batch.write_bytes(whole[:100])
    assert "truncated or altered" in work.run(TAGGED, "--keep-going", fails=True)
    assert not (work / TAGGED).exists()
    batch.write_bytes(whole)
    assert work.jobs(TAGGED) == ["join_shards", "tag_shard"]
    assert_equals_one_sie_tag(work)
