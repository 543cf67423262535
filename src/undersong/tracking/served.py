"""The file that MLflow runs to load a model."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

from undersong.text.clean import clean
from undersong.topics import storage


class ServedTopics(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self.labeller, _ = storage.load(Path(context.artifacts["model"]))

    def predict(self, context: Any, model_input: Any, params: Any = None) -> Any:
        """Takes a list of texts, or a table with a `text` column."""
        table = pd.DataFrame([model_input] if isinstance(model_input, str) else model_input)
        texts = table["text"] if "text" in table else table.squeeze("columns")
        return self.labeller.assign(clean(texts))


set_model(ServedTopics())
