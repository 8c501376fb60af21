"""Opens a Hugging Face encoder, and makes up for what older checkpoints leave unsaid.

This module needs the extra `transformers`.
"""

from pickle import UnpicklingError
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig, PretrainedConfig
from transformers.models.auto.tokenization_auto import get_tokenizer_config

from ..errors import InputError


def load_checkpoint(name: str) -> tuple[Any, Any]:
    """The tokenizer and the 32-bit network of a model on the hub or in a folder."""
    try:
        config = _load_config(name)
        return _load_tokenizer(name, config), _load_network(name, config)
    except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
        raise InputError(
            f"Cannot use the encoder {name!r}. Give the name of a Hugging Face encoder, or a "
            f"folder with its config.json, weights and vocabulary. {error}"
        ) from None


def count_positions(tokenizer: Any, network: Any) -> int:
    """The most pieces that the network can read at once. Many tokenizers state no limit."""
    limit = tokenizer.model_max_length
    if positions := getattr(network.config, "max_position_embeddings", None):
        # RoBERTa and its kin number their positions from after the padding index.
        reserved = getattr(getattr(network, "embeddings", None), "padding_idx", -1) + 1
        limit = min(limit, positions - reserved) if positions > 0 else limit
    return int(limit)


def _load_config(name: str) -> Any:
    settings, _ = PretrainedConfig.get_config_dict(name)
    if not settings:
        raise ValueError("It has no config.json.")
    # Checkpoints from before `model_type` existed are BERTs. Others fail on their weights.
    if "model_type" not in settings:
        return BertConfig.from_dict(settings)
    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.is_encoder_decoder:
        raise ValueError("It is an encoder-decoder model.")
    return config


def _load_tokenizer(name: str, config: Any) -> Any:
    options = {"config": config, "trust_remote_code": False}
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    words = set(tokenizer.get_vocab()) - set(tokenizer.all_special_tokens)
    if not words:
        raise ValueError("It has no vocabulary.")
    if not tokenizer.is_fast:
        raise ValueError("Its tokenizer gives no character offsets.")
    # BERT's tokenizer lower-cases unless told otherwise, even for a vocabulary with capitals.
    is_cased = sum(word != word.lower() for word in words) > len(words) / 100
    lowers = getattr(tokenizer, "do_lower_case", False)
    if is_cased and lowers and "do_lower_case" not in get_tokenizer_config(name):
        return AutoTokenizer.from_pretrained(name, do_lower_case=False, **options)
    return tokenizer


def _load_network(name: str, config: Any) -> Any:
    network, report = AutoModel.from_pretrained(
        name,
        config=config,
        dtype=torch.float32,
        weights_only=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    # The library would fill these with random numbers. The pooler is not used.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ValueError(f"It lacks {len(missing)} of its weights, such as {missing[0]}.")
    return network
