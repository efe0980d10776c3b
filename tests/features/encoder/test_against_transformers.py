"""`make test-encoder` runs these, in an environment that has PyTorch."""

import numpy as np
import pytest

import sie
from sie.data.tokens import Tokens
from sie.features.encoder.encoding import vectors_of
from sie.features.encoder.loading import layers_of, load_encoder
from sie.features.encoder.model import LEVELS

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXT = "Maren Holt of Kestrel Mills flew to Lisbon on 4 May and met Oduya Nkemelu there"
SIZES = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4, "pad_token_id": 0}


def saved(folder, tiny_encoder, kind, auto="AutoModel", dtype="float32", shard="1GB", **settings):
    """A model with random weights, of which no bias or scale is left at its neutral value."""
    vocabulary = (tiny_encoder / "vocab.txt").read_text("utf-8").split("\n")
    tokeniser = transformers.BertTokenizer(
        {piece: i for i, piece in enumerate(vocabulary)}, do_lower_case=False
    )
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(vocabulary), **SIZES | settings)
    torch.manual_seed(0)
    model = getattr(transformers, auto).from_config(config).eval()
    for weights in model.parameters():
        weights.data += 0.08 * torch.randn_like(weights)
    model.to(getattr(torch, dtype)).save_pretrained(folder, max_shard_size=shard)
    tokeniser.save_pretrained(folder)
    return model.float(), tokeniser


def cosines(name, model, tokeniser, layers):
    """Of each word's vector with the one that `transformers` gives, both less their mean."""
    inputs = tokeniser(f" {TEXT}", return_tensors="pt")
    states = model(inputs["input_ids"], output_hidden_states=True).hidden_states
    states = torch.cat([states[layer][0] for layer in layers], 1).detach().numpy()
    words, owners = TEXT.split(), np.array(inputs.word_ids(), float)
    theirs = np.array([states[owners == word].mean(axis=0) for word in np.unique(owners[1:-1])])
    ours = LEVELS[vectors_of(load_encoder(str(name)), Tokens.from_lists([words]), 1)]
    ours, theirs = ours - theirs.mean(axis=0), theirs - theirs.mean(axis=0)
    return (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("bert", {"intermediate_size": 96}),
        ("bert", {"intermediate_size": 96, "hidden_act": "relu", "dtype": "float64"}),
        ("bert", {"intermediate_size": 96, "auto": "AutoModelForMaskedLM", "dtype": "bfloat16"}),
        ("roberta", {"intermediate_size": 96, "pad_token_id": 1, "shard": "100KB"}),
        ("xlm-roberta", {"intermediate_size": 96, "dtype": "float16", "hidden_act": "gelu_new"}),
        ("distilbert", {"hidden_dim": 96, "auto": "AutoModelForTokenClassification"}),
        ("electra", {"intermediate_size": 96, "embedding_size": 32}),
    ],
)
def test_each_family_gives_the_vectors_of_transformers(tmp_path, tiny_encoder, kind, settings):
    model, tokeniser = saved(tmp_path, tiny_encoder, kind, **settings)
    assert cosines(tmp_path, model, tokeniser, layers_of(3)).min() > 0.995


def test_another_architecture_is_read_from_its_onnx_export(tmp_path, tiny_encoder, demo):
    model, tokeniser = saved(tmp_path, tiny_encoder, "albert", intermediate_size=96)
    with pytest.raises(sie.SieError, match="albert model.*ONNX export"):
        load_encoder(str(tmp_path))

    class Exported(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, ids, mask):
            found = self.model(input_ids=ids, attention_mask=mask)
            return found.pooler_output, found.last_hidden_state

    model.set_attn_implementation("eager")
    names, ids = ["input_ids", "attention_mask"], torch.ones((1, 9), dtype=torch.int64)
    torch.onnx.export(
        Exported().eval(),
        (ids, ids),
        tmp_path / "model.onnx",
        input_names=names,
        output_names=["pooler_output", "last_hidden_state"],
        dynamic_axes={name: {0: "batch", 1: "pieces"} for name in names},
        dynamo=False,
    )
    assert cosines(tmp_path, model, tokeniser, [3]).min() > 0.98
    tagger = sie.train(demo / "train.conll", encoder=tmp_path)
    assert tagger.evaluate(demo / "test.conll", effort="full").micro.f1 > 60


def test_a_real_model_gives_the_vectors_of_transformers():
    name = "FacebookAI/roberta-base"
    try:
        model = transformers.AutoModel.from_pretrained(name).eval()
    except OSError:
        pytest.skip("needs the Hugging Face hub")
    tokeniser = transformers.AutoTokenizer.from_pretrained(name)
    assert cosines(name, model, tokeniser, layers_of(12)).min() > 0.97
