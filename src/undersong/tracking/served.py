"""The file that MLflow runs to load a model."""

from pathlib import Path
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

from undersong.labelling import storage
from undersong.text.clean import clean


class ServedTopics(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self.labeller, _ = storage.load(Path(context.artifacts["model"]))

    def predict(self, context: Any, model_input: Any, params: Any = None) -> Any:
        return self.labeller.assign(clean(model_input["text"]))


set_model(ServedTopics())
