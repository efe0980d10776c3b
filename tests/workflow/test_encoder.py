import shutil

import sie
from sie.model import to_bytes

MODEL = "results/mine/joint/model.sie"


def test_encoding_is_a_stage_of_its_own_and_its_model_can_teach(project, demo, tiny_encoder):
    data = {"train": str(demo / "test.conll"), "test": str(demo / "test.conll")}
    lesson = {"teacher": MODEL, "unlabelled": str(demo / "texts")}
    work = project(corpora={"mine": data, "pupil": data | lesson}, encoder="bert", encoder_shards=2)
    shutil.copytree(tiny_encoder, work / "bert")
    work.environment["SIE_CACHE_GB"] = "0"
    scores = "results/mine/joint/scores.tsv"
    jobs = work.jobs(scores, "results/pupil/joint/model.sie")
    assert (jobs.count("encode"), jobs.count("train")) == (2, 2)
    made, direct = sie.load(work / MODEL), sie.train(data["train"], encoder=tiny_encoder)
    direct.about = made.about
    assert to_bytes(made) == to_bytes(direct)
    assert sie.load(work / "results/pupil/joint/model.sie").about["data"]["taught_tokens"] > 50

    work.configure(joint={"dropout": 0.3})
    assert work.jobs("--dry-run", scores) == ["evaluate", "tag", "train"]
    work.configure(effort="fast")
    assert work.jobs("--dry-run", scores) == ["evaluate", "tag"]
    with (work / "bert/vocab.txt").open("a") as file:
        file.write("\n")
    assert "encode" in work.jobs("--dry-run", scores)
