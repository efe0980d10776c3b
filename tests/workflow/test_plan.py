import subprocess
import sys
from dataclasses import fields

import pytest
import yaml

from sie import SieError
from sie.engines.svm.options import Options
from sie.settings import ENGINES
from sie.workflow import HOME
from sie.workflow.config import schema
from sie.workflow.plan import Plan
from sie.workflow.systems import System


def defaults():
    return yaml.safe_load((HOME / "config.yaml").read_bytes())


def plan(**changes):
    return Plan({**defaults(), **changes})


def test_the_config_the_schema_and_the_svm_engine_name_the_same_settings():
    rules = schema()["properties"]
    assert set(defaults()) | set(ENGINES) == set(rules)
    options = {field.name for field in fields(Options)}
    assert set(defaults()["svm"]) == options


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sead": 1}, "no setting 'sead'. Did you mean 'seed'"),
        ({"svm": {"cots": 1}}, "svm: .* no option 'cots'. Did you mean 'cost'"),
        ({"corpora": {"x": {"trian": "a"}}}, "corpora: x: There is no setting 'trian'"),
        ({"corpora": {"a/b": {}}}, "'a/b' is not a name"),
        ({"corpora": {"pos": {}}}, "'pos' is not a name"),
        ({"svm": {"cost": "high"}}, "svm: cost is 'high'. Give a number above 0"),
        ({"corpora": {"x": {"svm": {"folds": 101}}}}, "corpora: x: svm: folds is 101"),
        ({"cut": {"test": 20}}, "cut: test: 20 is greater"),
    ],
)
def test_a_mistake_in_the_config_is_named(change, message):
    with pytest.raises(SieError, match=message):
        plan(**change)


def test_numbers_that_arrive_as_text_are_numbers():
    made = plan(svm={"cost": "1e-4", "folds": "3"}, joint={"epochs": "2"})
    assert made.options("demo", "svm") == {"cost": 0.0001, "folds": 3}
    assert made.options("demo", "joint") == {"epochs": 2}


def test_a_corpus_overrides_an_engines_options():
    made = plan(svm={"cost": 1, "folds": 3}, corpora={"x": {"svm": {"cost": 2}}})
    assert made.options("x", "svm") == {"cost": 2, "folds": 3}


@pytest.mark.parametrize(
    ("name", "system"),
    [
        ("none", System("svm", "none")),
        ("cc_0.025", System("svm", "cc", 0.025)),
        ("or_0.05_insample", System("svm", "or", 0.05, cross_fit=False)),
        ("or_auto", System("svm", "or", auto=True)),
        ("adaboost_ic_0.01", System("adaboost", "ic", 0.01)),
        ("joint", System("joint")),
    ],
)
def test_a_systems_name_gives_its_settings(name, system):
    assert System.named(name) == system


@pytest.mark.parametrize("name", ["or_1.5", "or", "xx_0.01", "adaboost_or_auto", "Joint"])
def test_a_wrong_system_is_named(name):
    with pytest.raises(SieError, match=f"no system '{name}'"):
        plan().checked_targets([f"results/demo/{name}/scores.tsv"])


@pytest.mark.parametrize(
    ("corpus", "file"),
    [("conll2003-en", "eng.train"), ("conll2003-de", "deu.train"), ("tern2004", "train")],
)
def test_a_licensed_corpus_says_what_to_put_where(corpus, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SIE_CORPORA", raising=False)
    with pytest.raises(SieError, match=f"data at {tmp_path}/resources/{corpus}/{file}.* licence"):
        plan().checked_targets([f"results/{corpus}/adaboost/scores.tsv"])


def test_a_corpus_that_trains_on_dev_never_tunes_on_it():
    made, corpus = plan(), "conll2002-nl-traindev"
    assert [file[-9:] for file in made.source(corpus, "train").files] == ["ned.train", "ned.testa"]
    assert not made.has_dev(corpus)
    assert made.has_dev("conll2002-nl")
    assert not made.has_dev("conll2002-nl.dev")


def test_the_snakefiles_own_imports_are_light():
    code = (
        "import sys, yaml, sie.workflow.code, sie.workflow.plan as p;"
        "config = yaml.safe_load((p.HOME / 'config.yaml').read_bytes());"
        "p.Plan(config).training('demo', 'joint'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "numba", "pandas", "huggingface_hub"} & set(loaded)
