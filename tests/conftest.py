import os
import string
from pathlib import Path

import pytest
import toy
from hypothesis import settings

from spacy_parallel_cr.corpora.craft import Craft

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PARALLEL_CR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("PARALLEL_CR_DATA"):
        pytest.skip("set PARALLEL_CR_DATA to a folder with CRAFT and the ontologies")
    return Path(os.environ["PARALLEL_CR_DATA"])


@pytest.fixture(scope="session")
def craft(data_folder, repository, tmp_path_factory):
    release = Craft(tmp_path_factory.mktemp("craft") / "craft", repository / "assets" / "craft.yml")
    release.unpack(data_folder)
    return release


@pytest.fixture(scope="session")
def toy_ontologies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ontologies")
    return {name: toy.write_obo(folder / f"{name}.obo", ids) for name, ids in toy.NAMES.items()}


@pytest.fixture(scope="session")
def trained(toy_ontologies):
    """Every component, overfitted on the toy corpus. Tests must leave it as it is."""
    nlp = toy.blank()
    nlp.add_pipe("concept_encoder", config={"model": toy.ENCODER})
    for name in toy.TAGGERS:
        toy.add_tagger(nlp, name, toy.LISTENER)
    toy.add_matcher(nlp, toy_ontologies)
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    return toy.overfit(nlp)


@pytest.fixture(scope="session")
def trained_folder(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    trained.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a small, random, cased BERT that spells out most words letter by letter."""
    pytest.importorskip("spacy_transformers", reason="install the extra `transformers`")
    import torch
    from transformers import BertConfig, BertModel

    characters = string.ascii_letters + string.digits
    words = ["Pax6", "retina", "optic", "nerve", "liver", "chopped", "the", "in"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *string.punctuation]
    pieces += [prefix + character for prefix in ("", "##") for character in characters]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    folder = tmp_path_factory.mktemp("tiny-encoder")
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    return folder


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def matching_model(tmp_path_factory):
    """The folder of a pipeline that only matches "retina" and "lens", and so is quick."""
    folder = tmp_path_factory.mktemp("matching")
    nlp = toy.blank()
    ontology = toy.write_obo(folder / "eye.obo", {"EYE:1": "retina", "EYE:2": "lens"})
    nlp.add_pipe("ontology_matcher").add_ontology("EYE", ontology)
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    nlp.to_disk(folder / "pipeline")
    return folder / "pipeline"
