"""Find a sentence-transformers model's files, and read them without torch."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from undersong.core.errors import InputError
from undersong.core.progress import log

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
_NEEDED = ("config.json", WEIGHTS, TOKENIZER, "modules.json", "1_Pooling/config.json")
_OPTIONAL = ("sentence_bert_config.json", "config_sentence_transformers.json")
_PLAIN_MODULES = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
_POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


@dataclass(frozen=True)
class Checkpoint:
    """A transformer whose output is pooled, and nothing more."""

    folder: Path
    config: dict[str, Any]
    pooling: str
    max_pieces: int

    @classmethod
    def find(cls, name: str) -> Self | None:
        """None for a model that is laid out in any other way."""
        folder = Path(name) if Path(name).is_dir() else _from_hub(name)
        if not all((folder / file).is_file() for file in _NEEDED):
            return None
        config, reading, usage = (_json(folder / file) for file in ("config.json", *_OPTIONAL))
        modules = [module["type"].rpartition(".")[2] for module in _json(folder / "modules.json")]
        pooling = _pooling(_json(folder / "1_Pooling/config.json"))
        changes_text = reading.get("do_lower_case") or usage.get("default_prompt_name")
        if modules not in _PLAIN_MODULES or pooling not in ("mean", "cls") or changes_text:
            return None
        positions = config.get("max_position_embeddings", 512) - 2
        return cls(folder, config, pooling, reading.get("max_seq_length") or positions)


def not_fetched(name: str, error: Exception) -> InputError:
    return InputError(
        f"The sentence encoder {name!r} could not be fetched ({type(error).__name__}). "
        "Check the name and the connection to huggingface.co, give --encoder a local "
        "folder, or use --vectors cbow, which needs no download."
    )


def _from_hub(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    repository = name if "/" in name else f"sentence-transformers/{name}"
    with suppress(ValueError):  # a nightly job must not depend on the hub being up
        for weights in (WEIGHTS, "pytorch_model.bin"):
            if isinstance(file := try_to_load_from_cache(repository, weights), str):
                return Path(file).parent
    log.info("  fetching the sentence encoder %s", name)
    try:
        # The weights come last, so that they show the download to be whole.
        snapshot_download(repository, allow_patterns=["*.json", "*.txt", "*.model"])
        return Path(snapshot_download(repository, allow_patterns=[WEIGHTS]))
    except Exception as error:  # the hub's client raises whatever its HTTP library does
        raise not_fetched(name, error) from error


def _pooling(config: dict[str, Any]) -> Any:
    """Older files have a flag for each mode."""
    flags = [key for key, value in config.items() if key.startswith("pooling_mode_") and value]
    return config.get("pooling_mode") or _POOLINGS.get("".join(flags))


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
