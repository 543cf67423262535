"""The file that MLflow runs to load a model."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

from undersong.text.clean import clean
from undersong.topics import storage

EXPECTED = "Send a text, a list of texts, or a table with a column named 'text'."


class ServedTopics(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self.labeller, _ = storage.load(Path(context.artifacts["model"]))

    def predict(self, context: Any, model_input: Any, params: Any = None) -> Any:
        """Takes a text, a list of texts, or a table with a `text` column."""
        return self.labeller.assign(clean(texts_in(model_input)))


def texts_in(request: Any) -> list[Any]:
    """MLflow hands over arrays, dicts, lists of dicts or a table, by the request's format."""
    if isinstance(request, pd.DataFrame) and list(request.columns) in ([], [0]):
        request = request.to_numpy()  # no rows, or one column without a name
    if isinstance(request, list) and any(isinstance(row, dict) for row in request):
        request = pd.DataFrame([row if isinstance(row, dict) else {} for row in request])
    if isinstance(request, dict | pd.DataFrame):
        if "text" not in request:
            raise MlflowException.invalid_parameter_value(EXPECTED)
        request = request["text"]
    cells = np.atleast_1d(np.array(request, dtype=object))
    texts = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells.ravel()]
    if len(texts) != len(cells) or not all(map(pd.api.types.is_scalar, texts)):
        raise MlflowException.invalid_parameter_value(EXPECTED)
    return texts


set_model(ServedTopics())
