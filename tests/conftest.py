import json
import os
import shutil
import string
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick. No deadline, because a test's first example may compile a kernel.
settings.register_profile(
    "sie", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("sie")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("SIE_CORPORA"):
        pytest.skip("needs the real corpora: set SIE_CORPORA to a folder of {corpus}/{file}")
    return Path(os.environ["SIE_CORPORA"]).resolve()


@pytest.fixture(scope="session")
def demo():
    """The demo corpus's folder."""
    return Path(__file__).parents[1] / "resources" / "demo"


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium. Naming the driver keeps Selenium from downloading one."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium or not (driver := shutil.which("chromedriver")):
        pytest.skip("needs a browser: install chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.add_argument("--headless")
    options.add_argument("--window-size=1200,900")
    options.add_argument("--disable-background-networking")
    if os.geteuid() == 0:  # Chromium's sandbox refuses to start as root.
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as window:
        yield window


@pytest.fixture(scope="session", autouse=True)
def private_encodings(tmp_path_factory):
    """No test reads or fills the user's cache of encodings, in this process or in a child."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, demo):
    """The folder of a BERT with random weights, whose pieces are the demo's words and letters."""
    from safetensors.numpy import save_file

    folder, width, inner = tmp_path_factory.mktemp("bert"), 48, 64
    words = sorted({*(demo / "train.conll").read_text("utf-8").split()})
    letters = [mark + letter for mark in ("", "##") for letter in string.printable[:94]]
    pieces = list(dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words]))
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    sizes = {"vocab_size": len(pieces), "hidden_size": width, "intermediate_size": inner}
    depth = {"num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 64}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", **sizes, **depth}))
    random, tensors = np.random.default_rng(0), {}
    for name, rows in {"word": len(pieces), "position": 64, "token_type": 2}.items():
        spread = 1 if name == "word" else 0.1
        tensors[f"embeddings.{name}_embeddings.weight"] = random.normal(0, spread, (rows, width))
    norms = ["embeddings"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        shapes = {f"attention.self.{name}": (width, width) for name in ("query", "key", "value")}
        shapes |= {"attention.output.dense": (width, width), "output.dense": (width, inner)}
        for name, shape in (shapes | {"intermediate.dense": (inner, width)}).items():
            tensors[f"{layer}.{name}.weight"] = random.normal(0, 0.1, shape)
            tensors[f"{layer}.{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        tensors[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, width)
        tensors[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, width)
    save_file({k: v.astype(np.float32) for k, v in tensors.items()}, folder / "model.safetensors")
    return folder
