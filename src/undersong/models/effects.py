"""Which settings can have no effect on which models. Reading it imports none of them."""

from collections.abc import Sequence

from undersong.models.catalog import NEURAL, STC2, entry
from undersong.settings.model import ModelSettings

WITHOUT_EPOCHS = {"kmeans-tf", "kmeans-tfidf", "kmeans-sentence", "ae", "lsa", "le", "lpi"}
READ_SENTENCES = {"kmeans-sentence", "ctm", "zeroshot-ctm"}


def idle_settings(variants: Sequence[ModelSettings]) -> dict[str, str]:
    """The settings that differ from their defaults and change none of `variants`, and why."""
    first, *others = map(_idle, variants)
    return {key: why for key, why in first.items() if all(key in other for other in others)}


def _idle(settings: ModelSettings) -> dict[str, str]:
    model, vectors = settings.model, settings.vectors
    has_paper = entry(model).home in (NEURAL, STC2) or model in ("le", "lpi")
    is_taught = (model, settings.embeddings) == ("distilled", "scratch")
    embeds_words = vectors == "encoder" and not entry(model).is_self_contained
    encodes = embeds_words or is_taught or model in READ_SENTENCES
    reasons = {
        "granularity": settings.n_topics != "auto" and "the number of topics is fixed",
        "epochs": model in WITHOUT_EPOCHS and f"{model} does not train in epochs",
        "preset": not has_paper and f"{model} has only its default settings",
        "fill": vectors in ("encoder", "cbow") and f"the source {vectors!r} lacks no word",
        "encoder": not encodes and f"{model} uses no encoder with these vectors",
    }
    return {
        key: why
        for key, why in reasons.items()
        if why and getattr(settings, key) != getattr(ModelSettings, key)
    }
