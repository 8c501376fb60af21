"""Runs a Hugging Face network over windows. spacy-transformers saves, loads and updates it.

This module needs the extra `transformers`.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import Ops, get_torch_default_device, torch2xp, xp2torch

from .checkpoints import count_positions, load_checkpoint
from .windows import Cutter, Window, batch_windows

# The pieces of one forward pass. Small passes waste less on padding, and large ones fill a GPU.
CPU_PIECES = 512
GPU_PIECES = 8192


class EncoderShim(HFShim):
    """Its settings are not saved with the weights, so that they can be overridden on loading."""

    def __init__(self, name: str, window: int, mixed_precision: bool) -> None:
        super().__init__(HFObjects(None, None, None), grad_scaler_config={"enabled": False})
        self.name = name
        self.window = window
        self.mixed_precision = mixed_precision
        self._process = os.getpid()

    def load_pretrained(self) -> int:
        """Returns the width of the network's vectors."""
        tokenizer, network = load_checkpoint(self.name)
        self._model = network.to(get_torch_default_device())
        # spacy-transformers writes this file out again whenever it saves such a tokenizer.
        vocabulary = getattr(tokenizer, "vocab_file", None)
        contents = Path(vocabulary).read_bytes() if vocabulary else b""
        self._hfmodel = HFObjects(tokenizer, self._model, contents)
        return int(network.config.hidden_size)

    def make_cutter(self) -> Cutter:
        tokenizer = self._hfmodel.tokenizer
        return Cutter(tokenizer, min(self.window, count_positions(tokenizer, self._model)))

    def cast_weights(self, dtype: str) -> None:
        if self._model is not None:
            for weights in self._model.parameters():
                weights.data = weights.data.to(getattr(torch, dtype))

    def encode(
        self, windows: Sequence[Window], n_tokens: int, ops: Ops, is_train: bool, dropout: float
    ) -> tuple[Any, Callable[[Any], None]]:
        """The tokens' vectors, and a callback for their gradient."""
        if os.getpid() != self._process:
            # A forked worker would wait for ever on its parent's threads.
            torch.set_num_threads(1)
        self._model.train(is_train)
        if is_train:
            self._prepare_training(dropout)
        device = self.device
        with torch.set_grad_enabled(is_train):
            vectors = torch.zeros(n_tokens, self._model.config.hidden_size, device=device)
            for batch in batch_windows(windows, CPU_PIECES if device.type == "cpu" else GPU_PIECES):
                vectors.index_add_(0, *self._encode_batch(batch, device))

        def backprop(gradient: Any) -> None:
            if windows:
                vectors.backward(xp2torch(gradient, device=device))

        return torch2xp(vectors.detach(), ops=ops), backprop

    def _prepare_training(self, dropout: float) -> None:
        for module in self._model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = dropout
        # Each pass then adds its few rows to one gradient, and does not fill a table of its own.
        embeddings = self._model.get_input_embeddings()
        embeddings.sparse = True
        if embeddings.weight.grad is None:
            embeddings.weight.grad = torch.zeros_like(embeddings.weight)

    def _encode_batch(self, batch: list[Window], device: Any) -> tuple[Any, Any]:
        """The tokens that the windows contribute to, and the contributions."""
        lengths = [len(window.ids) for window in batch]
        longest = max(lengths)
        mask = np.arange(longest) < np.array(lengths)[:, None]
        ids = np.full(mask.shape, self._hfmodel.tokenizer.pad_token_id or 0)
        ids[mask] = np.concatenate([window.ids for window in batch])
        arrays = (
            ids,
            mask.astype(np.int64),
            np.concatenate([i * longest + each.positions for i, each in enumerate(batch)]),
            np.concatenate([window.rows for window in batch]),
            np.concatenate([window.weights for window in batch]),
        )
        inputs, attended, positions, rows, weights = (
            torch.tensor(a, device=device) for a in arrays
        )
        # bfloat16 has the range of 32 bits, so gradients need no scaling.
        use_bfloat16 = self.mixed_precision and has_bfloat16(device)
        with torch.autocast(device.type, torch.bfloat16) if use_bfloat16 else nullcontext():
            output = self._model(input_ids=inputs, attention_mask=attended, return_dict=True)
        return rows, output.last_hidden_state.flatten(0, 1)[positions].float() * weights[:, None]


def has_bfloat16(device: Any) -> bool:
    """Whether the hardware computes in it. Emulated, it is slower than 32 bits."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
