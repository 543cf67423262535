"""Wrap a model folder as an MLflow model from code."""

import warnings
from importlib.metadata import version
from pathlib import Path

import mlflow.pyfunc
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

import undersong

REQUIREMENTS = (
    "icu4py mlflow numpy onnx onnxruntime pandas pyarrow regex safetensors scikit-learn scipy "
    "sentence-transformers simplemma stopwordsiso torch"
)
OUTPUTS = {
    "topic": "long",
    "name": "string",
    "confidence": "float",
    "status": "string",
    "theme": "long",
}
# An input schema would admit a list of texts or a table, but not both.
SIGNATURE = ModelSignature(outputs=Schema([ColSpec(kind, name) for name, kind in OUTPUTS.items()]))


def package_model(folder: Path, destination: Path) -> None:
    """Undersong's own code goes with the model, so that serving needs only public packages."""
    with warnings.catch_warnings(record=True):  # MLflow lifts filters to ask for an input schema
        mlflow.pyfunc.save_model(
            str(destination),
            python_model=str(Path(__file__).with_name("served.py")),
            artifacts={"model": str(folder)},
            code_paths=[str(Path(undersong.__file__).parent)],
            signature=SIGNATURE,
            # Inferring them is slow, and pins builds such as torch "+cpu", which PyPI lacks.
            pip_requirements=[
                f"{name}=={version(name).partition('+')[0]}" for name in REQUIREMENTS.split()
            ],
        )
