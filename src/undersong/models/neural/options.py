"""The hyperparameters of the neural topic models: what works, and what the papers used."""

from dataclasses import dataclass

from undersong.models.options import Rules


@dataclass(frozen=True)
class Options:
    """docs/neural-models.md explains each."""

    dimensions: int = 128
    standardise: bool = True
    start: str = "kmeans"
    background: float = 0.35
    topic_scale: float = 10.0
    first_layer: str = "table"
    layers: int = 1
    hidden: int = 256
    batch_norm: bool = True
    sharpness: float = 2.0
    dropout: float = 0.2
    masking: float = 0.3
    focus: float = 3.0
    batch_size: int = 256
    min_batches: int = 20
    max_epochs: int = 20
    patience: int = 3
    learning_rate: float = 0.005
    decoder_rate: float = 0.003
    table_rate: float = 0.001
    sampled_words: int = 384
    kl_weight: float = 0.05
    angle_weight: float = 10.0
    dirichlet: float = 1.0
    pooling: str = "max"
    mmd_weight: float = 1.0
    theta_noise: float = 0.0
    reconstruction_weight: float = 0.07
    sinkhorn_alpha: float = 20.0
    sinkhorn_steps: int = 10
    sinkhorn_tolerance: float = 0.05


PAPER = Options(
    dimensions=300,
    standardise=False,
    start="random",
    background=0.0,
    first_layer="counts",
    layers=2,
    hidden=500,
    batch_norm=False,
    sharpness=1.0,
    dropout=0.2,
    masking=0.0,
    focus=0.0,
    batch_size=256,
    min_batches=1,
    max_epochs=200,
    patience=0,
    learning_rate=0.005,
    decoder_rate=0.001,
    table_rate=0.0001,
    sampled_words=0,
    kl_weight=1.0,
    topic_scale=1.0,
    sinkhorn_steps=2000,
)

RULES = Rules(
    choices={
        "start": ("kmeans", "random"),
        "first_layer": ("table", "counts"),
        "pooling": ("max", "mean", "min"),
    },
    shares={"dropout", "masking", "background", "theta_noise"},
    may_be_zero={"focus", "patience", "sampled_words", "kl_weight", "angle_weight", "mmd_weight"},
)
