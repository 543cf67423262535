"""Run an encoder on the CPU with ONNX Runtime, without torch."""

import os
from collections.abc import Sequence

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from undersong.core.threads import side_by_side
from undersong.embeddings.batches import MAX_PIECES, equal_lengths, in_order
from undersong.embeddings.checkpoint import TOKENIZER, WEIGHTS, Checkpoint
from undersong.embeddings.layers import FAMILIES, build_layers

PIECES_PER_BATCH = 192
"""Few enough that a layer's values stay in the processor's cache."""


def can_quantise(checkpoint: Checkpoint) -> bool:
    config = checkpoint.config
    return (
        config.get("model_type") in FAMILIES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and (config.get("dtype") or config.get("torch_dtype")) != "bfloat16"  # NumPy lacks it
    )


class QuantisedNetwork:
    def __init__(self, checkpoint: Checkpoint) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and read on import
        import onnxruntime

        self.config, self.pooling = checkpoint.config, checkpoint.pooling
        self.tokenizer = Tokenizer.from_file(str(checkpoint.folder / TOKENIZER))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(checkpoint.max_pieces, MAX_PIECES))
        with safe_open(checkpoint.folder / WEIGHTS, "numpy") as file:
            names = {key.removeprefix(f"{self._prefix}."): key for key in file.keys()}  # noqa: SIM118

            def weight(name: str) -> np.ndarray:
                return np.asarray(file.get_tensor(names[name]), np.float32)

            self.pieces = weight("embeddings.word_embeddings.weight")
            first = FAMILIES[self.config["model_type"]].first_position
            self.positions = weight("embeddings.position_embeddings.weight")[first:]
            if (kinds := "embeddings.token_type_embeddings.weight") in names:
                self.positions = self.positions + weight(kinds)[0]
            self.bias = np.zeros((MAX_PIECES, MAX_PIECES, 1), np.float32)
            if (by_distance := "encoder.relative_attention_bias.weight") in names:
                self.bias = weight(by_distance)[_distance_buckets()]
            layers = build_layers(self.config, weight)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches side by side are faster
        self.session = onnxruntime.InferenceSession(layers, options, ["CPUExecutionProvider"])

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        pieces = [encoded.ids for encoded in self.tokenizer.encode_batch_fast(list(texts))]
        batches = equal_lengths(list(map(len, pieces)), PIECES_PER_BATCH)
        done = side_by_side(lambda rows: self._embed([pieces[row] for row in rows]), batches)
        return in_order(batches, done)

    def _embed(self, pieces: list[list[int]]) -> np.ndarray:
        length = len(pieces[0])
        embedded = self.pieces[np.array(pieces)] + self.positions[:length]
        bias = self.bias[None, :length, :length].transpose(0, 3, 1, 2)
        (states,) = self.session.run(None, {"embedded": embedded, "bias": bias})
        pooled = states[:, 0] if self.pooling == "cls" else states.mean(axis=1)
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)

    @property
    def _prefix(self) -> str:
        """Of each weight's name, if the model was saved with a head."""
        return str(self.config["model_type"]).removeprefix("xlm-")


def _distance_buckets() -> np.ndarray:
    """Pieces x pieces: MPNet tells eight near distances and eight far ones, on either side."""
    ahead = np.arange(MAX_PIECES) - np.arange(MAX_PIECES)[:, None]
    far = 8 + (2 * np.log2(np.abs(ahead).clip(8) / 8)).astype(int)
    return np.where(np.abs(ahead) < 8, np.abs(ahead), far.clip(max=15)) + 16 * (ahead > 0)
