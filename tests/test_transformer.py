"""The transformer encoder, on tiny networks that the tests make."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from fractions import Fraction
from importlib.util import find_spec

import numpy as np
import pytest
import spacy
import toy
from spacy.cli.package import package
from spacy.cli.train import train
from spacy.tokens import DocBin
from thinc.api import Adam

from spacy_parallel_cr.errors import InputError
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.ontology.compiler import load_lexicon
from spacy_parallel_cr.training.assembly import assemble_pipeline, save_pipeline
from spacy_parallel_cr.training.span_training import pretrain_encoder

ARCHITECTURE = "spacy_parallel_cr.Transformer.v1"
EXPECTED = [[(t[m.start : m.end], m.id) for m in ms] for t, ms in map(toy.parse, toy.CORPUS)]
# One paragraph of over 1,000 word pieces.
LONG = " ".join(toy.CORPUS * 12)


def build(folder, **settings):
    spacy.util.fix_random_seed(0)
    return spacy.registry.architectures.get(ARCHITECTURE)(str(folder), **settings).initialize()


def encode(model, text):
    return model.predict([toy.blank()(text)])[0]


def run_network(folder, text):
    """The vectors of a text's word pieces, without the special ones, by the library alone."""
    from transformers import AutoModel, AutoTokenizer

    inputs = AutoTokenizer.from_pretrained(folder, do_lower_case=False)(text, return_tensors="pt")
    return AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0, 1:-1].detach().numpy()


def edit_json(path, **changes):
    settings = json.loads(path.read_text("utf-8")) | changes
    path.write_text(json.dumps({k: v for k, v in settings.items() if v is not None}), "utf-8")


@pytest.fixture
def checkpoint(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "checkpoint")


@pytest.fixture(scope="module")
def pipeline_folder(tiny_encoder, repository, toy_ontologies, tmp_path_factory):
    """The config, taken through the project's steps. Its checkpoint is then deleted."""
    folder = tmp_path_factory.mktemp("transformer")
    config = spacy.util.load_config(repository / "configs" / "transformer.cfg")
    config["vars"] |= {"encoder": str(shutil.copytree(tiny_encoder, folder / "bert")), "steps": 150}
    config["components"]["concept_encoder"]["model"]["window"] = 64
    config["training"]["batcher"]["size"] = 700
    config["training"]["optimizer"]["learn_rate"] |= {"initial_rate": 0.005, "warmup_steps": 10}
    config.to_disk(folder / "config.cfg", interpolate=False)
    text, mentions = toy.parse(toy.CORPUS[0])
    weights = pretrain_encoder(folder / "config.cfg", [Document("1", text, mentions)], 1)
    (folder / "encoder").write_bytes(weights)
    examples = toy.make_examples(toy.blank(), [*toy.CORPUS, LONG])
    DocBin(docs=[example.reference for example in examples]).to_disk(folder / "gold.spacy")
    lexicons = {name: load_lexicon(name, path) for name, path in toy_ontologies.items()}
    for name, lexicon in lexicons.items():
        lexicon.to_disk(folder / f"{name}.lexicon")
    paths = {"train": "gold.spacy", "dev": "gold.spacy", "lexicons": ".", "encoder": "encoder"}
    overrides = {f"paths.{key}": str(folder / name) for key, name in paths.items()}
    train(folder / "config.cfg", folder, overrides=overrides)
    shutil.rmtree(folder / "bert")
    nlp, _ = assemble_pipeline(folder / "model-last", lexicons, None)
    save_pipeline(nlp, folder / "pipeline")
    return folder / "pipeline"


@pytest.fixture(scope="module")
def pipeline(pipeline_folder):
    return spacy.load(pipeline_folder, config={"components.harmoniser.strategy": "ids-first"})


@pytest.mark.skipif(find_spec("spacy_transformers") is not None, reason="the extra is installed")
def test_without_the_extra_the_config_names_it(repository):
    config = spacy.util.load_config(repository / "configs" / "transformer.cfg")
    with pytest.raises(InputError, match=r"pip install 'spacy-parallel-cr\[transformers\]'"):
        spacy.util.load_model_from_config(config, auto_fill=True)


def test_the_saved_pipeline_finds_what_it_learned(pipeline):
    assert [toy.found(doc) for doc in pipeline.pipe([*toy.TEXTS, "", " \n"])] == [*EXPECTED, [], []]


def test_a_paragraph_of_more_than_512_pieces_is_tagged_to_its_end(pipeline):
    assert toy.found(pipeline(toy.parse(LONG)[0]), "id_tagger") == sum(EXPECTED, []) * 12


def test_weights_are_saved_in_16_bits_and_loaded_without_pickle(pipeline_folder, monkeypatch):
    trained = pipeline_folder.parent / "model-last"
    saved, full = (path / "concept_encoder" / "model" for path in (pipeline_folder, trained))
    assert saved.stat().st_size < 0.6 * full.stat().st_size
    for name in ("torch.load", "pickle.load", "pickle.loads"):
        monkeypatch.setattr(name, None)
    for folder in (pipeline_folder, trained):
        assert toy.found(spacy.load(folder)(toy.TEXTS[0]), "id_tagger") == EXPECTED[0]


def test_the_pipeline_can_be_sent_to_a_worker(pipeline):
    assert toy.found(pickle.loads(pickle.dumps(pipeline))(toy.TEXTS[0])) == EXPECTED[0]


@pytest.mark.parametrize("name", ["pipeline", "model-last"])
def test_a_package_requires_the_extra(pipeline_folder, tmp_path, name):
    package(pipeline_folder.parent / name, tmp_path, create_sdist=False)
    meta = json.loads(next(tmp_path.glob("*/meta.json")).read_text("utf-8"))
    names = {spacy.util.split_requirement(line)[0] for line in meta["requirements"]}
    assert {"spacy-transformers", "torch"} <= names and "scispacy" not in names


def test_workers_do_not_hang_after_the_parent_has_used_threads(pipeline_folder):
    script = f"""
import spacy, torch
torch.set_num_threads(2)
nlp = spacy.load({str(pipeline_folder)!r})
texts = [{toy.parse(LONG)[0]!r}] * 2
first = len(nlp(texts[0]).spans["id_tagger"])
print(first, *(len(doc.spans["id_tagger"]) for doc in nlp.pipe(texts, n_process=2, batch_size=1)))
"""
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    output = subprocess.check_output([sys.executable, "-c", script], timeout=120, env=environment)
    assert output.split() == [b"96"] * 3


def test_a_tagger_can_have_a_transformer_of_its_own(tiny_encoder, tmp_path):
    nlp = spacy.blank("en")
    toy.add_tagger(nlp, "id_tagger", {"@architectures": ARCHITECTURE, "name": str(tiny_encoder)})
    toy.overfit(nlp).to_disk(tmp_path)
    assert [toy.found(doc, "id_tagger") for doc in spacy.load(tmp_path).pipe(toy.TEXTS)] == EXPECTED
    assert any(line.startswith("spacy-transformers") for line in nlp.meta["requirements"])


def test_a_token_is_the_mean_of_its_pieces_times_the_scale(tiny_encoder):
    pieces = run_network(tiny_encoder, "the eye")
    vectors = encode(build(tiny_encoder, scale=3.0), "the eye")
    assert np.allclose(vectors, [3 * pieces[0], 3 * pieces[1:].mean(0)], atol=1e-4)


def test_the_network_reads_the_text_as_written_and_not_our_tokens(tiny_encoder):
    pax, six, retina = encode(build(tiny_encoder), "Pax6 retina")
    assert np.allclose(retina, run_network(tiny_encoder, "Pax6 retina")[1], atol=1e-5)
    assert not np.allclose(pax, six, atol=0.01)


def test_a_special_token_in_the_text_is_only_text(tiny_encoder):
    model = build(tiny_encoder)
    assert np.allclose(encode(model, "[SEP]"), encode(model, "[ SEP ]"), atol=1e-5)


@pytest.mark.parametrize("window", [8, 33, 512, 10_000])
def test_each_token_gets_its_own_piece_once_whatever_the_window(checkpoint, window):
    import torch
    from transformers import AutoModel

    # With these weights at zero, a piece has the same vector in any window.
    network = AutoModel.from_pretrained(checkpoint)
    for name, weights in network.named_parameters():
        if "position" in name or "output.dense" in name:
            torch.nn.init.zeros_(weights)
    network.save_pretrained(checkpoint)
    model, words = build(checkpoint, window=window), ["the", "retina", "eye", ".", "abcdefghijk"]
    alone = np.concatenate([encode(model, word) for word in words])
    order = np.random.randint(len(words), size=600)
    assert np.allclose(encode(model, " ".join(words[i] for i in order)), alone[order], atol=1e-4)


@pytest.mark.parametrize("text", ["\n", "\u200b", " the\n\n\n\u200b \x00 liver\t", "\u03b2" * 3])
def test_a_token_without_a_piece_still_has_a_vector(tiny_encoder, text):
    vectors = encode(build(tiny_encoder), text)
    assert len(vectors) == len(toy.blank()(text)) and (vectors.std(1) > 0.5).all()


def test_a_paragraph_is_encoded_as_in_training_where_it_stands_alone(tiny_encoder):
    model = build(tiny_encoder)
    alone = encode(model, toy.TEXTS[1])
    assert np.allclose(encode(model, "\n\n".join(toy.TEXTS[:2]))[-len(alone) :], alone, atol=1e-5)


def test_a_roberta_reads_one_token_of_more_than_512_pieces(tiny_encoder, tmp_path):
    from transformers import RobertaConfig, RobertaModel

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *"acgt"]
    (tmp_path / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(pieces)}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\n")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = RobertaConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    RobertaModel(config).save_pretrained(tmp_path)
    model = build(tmp_path, window=1000)
    model.from_bytes(model.to_bytes())
    first, second = (encode(model, "a" * 509 + ending) for ending in ("c" * 600, "c" * 599 + "t"))
    assert first.shape == (1, 16) and not np.allclose(first, second)
    # One piece more than fits, given that RoBERTa does not use its first two positions.
    assert encode(model, "a" * 509).shape == (1, 16)


def test_no_pass_grows_with_the_text(tiny_encoder):
    from torch.nn.modules.module import register_module_forward_pre_hook

    model, sizes = build(tiny_encoder), []
    with register_module_forward_pre_hook(lambda _, inputs: sizes.extend(inputs[:1])):
        encode(model, "the retina " * 5000)
    assert 0 < max(tensor.shape[:2].numel() for tensor in sizes) <= 1024


def test_an_update_reaches_the_network_and_an_empty_one_passes(tiny_encoder):
    model = build(tiny_encoder)
    before = encode(model, "the retina")
    for texts in ([""], ["", "the retina " * 400]):
        outputs, backprop = model.begin_update(list(toy.blank().pipe(texts)))
        backprop([np.sign(output) * (np.arange(32) == 0).astype("f") for output in outputs])
        model.finish_update(Adam(0.001))
    assert (abs(encode(model, "the retina")[:, 0]) < abs(before[:, 0])).all()


@pytest.mark.parametrize("is_supported", [True, False])
def test_mixed_precision_is_used_where_the_processor_has_it(
    tiny_encoder, monkeypatch, is_supported
):
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: is_supported)
    exact = encode(build(tiny_encoder), toy.TEXTS[0])
    model = build(tiny_encoder, mixed_precision=True)
    (vectors,), backprop = model.begin_update([toy.blank()(toy.TEXTS[0])])
    assert vectors.dtype == "float32" and np.allclose(vectors, exact, atol=0.05)
    assert np.allclose(vectors, exact, atol=1e-5) != is_supported
    backprop([vectors - 1])
    model.finish_update(Adam(0.01))
    assert encode(model, toy.TEXTS[0]).mean() > exact.mean()


@pytest.mark.parametrize("stated", [False, True])
def test_a_cased_vocabulary_is_lower_cased_only_if_the_checkpoint_says_so(checkpoint, stated):
    if stated:
        (checkpoint / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    model = build(checkpoint)
    for _ in range(2):
        assert np.allclose(encode(model, "SHH"), encode(model, "shh")) == stated
        model.from_bytes(model.to_bytes())


def test_a_checkpoint_without_a_model_type_is_a_bert(tiny_encoder, checkpoint):
    edit_json(checkpoint / "config.json", model_type=None, architectures=None)
    assert np.allclose(*(encode(build(path), "the eye") for path in (tiny_encoder, checkpoint)))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_16_bit_checkpoint_is_computed_with_in_32(tiny_encoder, checkpoint, dtype):
    from transformers import AutoModel

    AutoModel.from_pretrained(tiny_encoder, dtype=dtype).save_pretrained(checkpoint)
    expected = AutoModel.from_pretrained(checkpoint, dtype="float32")
    model = build(checkpoint)
    model.from_bytes(model.to_bytes())
    expected.save_pretrained(checkpoint)
    assert np.allclose(encode(model, "the eye"), encode(build(checkpoint), "the eye"), atol=1e-6)


@pytest.mark.parametrize("missing", ["", "config.json", "vocab.txt", "model.safetensors"])
def test_a_missing_folder_or_file_is_an_input_error(checkpoint, missing):
    (checkpoint / missing).unlink() if missing else shutil.rmtree(checkpoint)
    with pytest.raises(InputError, match="Cannot use the encoder .*checkpoint.*Hugging Face"):
        build(checkpoint)


def test_a_name_that_cannot_be_fetched_is_an_input_error(tiny_encoder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="Cannot use the encoder 'nobody/nothing'"):
        build("nobody/nothing")


def test_an_older_checkpoint_may_hold_weights_and_no_other_objects(tiny_encoder, checkpoint):
    import torch
    from safetensors.torch import load_file

    weights = load_file(tiny_encoder / "model.safetensors")
    (checkpoint / "model.safetensors").unlink()
    torch.save(weights, checkpoint / "pytorch_model.bin")
    assert np.allclose(*(encode(build(path), "the eye") for path in (tiny_encoder, checkpoint)))
    torch.save(weights | {"extra": Fraction(1, 2)}, checkpoint / "pytorch_model.bin")
    with pytest.raises(InputError, match="(?s)Cannot use the encoder.*Fraction"):
        build(checkpoint)


def test_damaged_weights_are_an_input_error(checkpoint):
    (checkpoint / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(InputError, match="Cannot use the encoder"):
        build(checkpoint)


def test_weights_that_the_checkpoint_lacks_are_not_made_up(checkpoint):
    edit_json(checkpoint / "config.json", num_hidden_layers=2)
    with pytest.raises(InputError, match="lacks 16 of its weights"):
        build(checkpoint)


def test_a_window_without_room_is_refused(tiny_encoder):
    with pytest.raises(InputError, match="window is 2 word pieces"):
        build(tiny_encoder, window=2)


def wire_to_library(nlp, folder):
    """Our tagger, listening to spacy-transformers' own component."""
    settings = {"use_fast": True, "model_max_length": 512, "do_lower_case": False}
    nlp.add_pipe(
        "transformer", config={"model": {"name": str(folder), "tokenizer_config": settings}}
    )
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
        "upstream": "transformer",
    }
    toy.add_tagger(nlp, "id_tagger", listener)
    return nlp


def test_the_librarys_own_listener_never_reads_zeros(tiny_encoder):
    nlp = toy.overfit(wire_to_library(toy.blank(), tiny_encoder))
    assert toy.found(nlp(toy.TEXTS[1]), "id_tagger") == EXPECTED[1]
    with pytest.raises(InputError, match="needs the vectors of 'transformer'"):
        nlp(toy.TEXTS[1], disable=["transformer"])
    with pytest.raises(InputError, match="annotating_components"):
        nlp.update(toy.make_examples(nlp), annotates=["id_tagger"])
    sequences = "acgtacgtacgtacgt " * 60
    with pytest.raises(InputError, match=r"no vector for \d+ tokens"):
        nlp(sequences)
    with pytest.raises(InputError, match=r"no vector for \d+ tokens"):
        nlp.update(toy.make_examples(nlp, [sequences]))


def test_the_librarys_own_listener_needs_our_tokenizer(tiny_encoder):
    with pytest.raises(InputError, match="works on other tokens"):
        toy.overfit(wire_to_library(spacy.blank("en"), tiny_encoder))
