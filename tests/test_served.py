"""Requests go through MLflow's own server, without a socket."""

import mlflow.pyfunc
import pytest
from fastapi.testclient import TestClient
from mlflow.pyfunc import scoring_server

from undersong.tracking.packaging import package_model

BUS, RENT = "the bus is late", "my landlord raised the rent"


@pytest.fixture(scope="module")
def client(fitted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    fitted.save(folder / "model")
    package_model(folder / "model", folder / "packaged")
    with pytest.MonkeyPatch.context() as patch:  # MLflow changes both
        patch.setenv("_MLFLOW_IS_IN_SERVING_ENVIRONMENT", "false")
        patch.syspath_prepend(folder)
        yield TestClient(scoring_server.init(mlflow.pyfunc.load_model(str(folder / "packaged"))))


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        ({"inputs": BUS}, [BUS]),
        ({"inputs": [BUS]}, [BUS]),
        ({"inputs": []}, []),
        ({"inputs": None}, [None]),
        ({"inputs": [BUS, None, 12, ""]}, [BUS, None, "12", ""]),
        ({"inputs": [12, 13]}, ["12", "13"]),
        ({"inputs": [[BUS], [RENT]]}, [BUS, RENT]),
        ({"inputs": {"text": BUS}}, [BUS]),
        ({"inputs": {"text": [BUS, RENT], "id": [1, 2]}}, [BUS, RENT]),
        ({"inputs": [{"text": BUS, "id": 1}, {"text": None}, {"id": 3}]}, [BUS, None, None]),
        ({"instances": [BUS, RENT]}, [BUS, RENT]),
        ({"instances": [{"text": BUS}, {"text": RENT}]}, [BUS, RENT]),
        ({"instances": []}, []),
        ({"dataframe_records": []}, []),
        ({"dataframe_records": [{"text": BUS}, {"text": None}]}, [BUS, None]),
        ({"dataframe_split": {"columns": ["id", "text"], "data": [[1, RENT]]}}, [RENT]),
        ({"dataframe_split": {"columns": ["text"], "data": []}}, []),
        ({"dataframe_split": {"data": [[BUS], [RENT]]}}, [BUS, RENT]),
    ],
    ids=str,
)
def test_every_shape_of_request_is_answered(client, fitted, body, texts):
    answers = client.post("/invocations", json=body).json()["predictions"]
    assert answers == fitted.assign(texts).to_dict("records")


@pytest.mark.parametrize(
    "body",
    [
        {"inputs": {"body": [BUS]}},
        {"inputs": [[BUS, RENT]]},
        {"inputs": [{"text": {"full": BUS}}]},
        {"instances": [{"body": BUS}]},
        {"dataframe_records": [{"id": 1}]},
        {"dataframe_split": {"columns": ["id", "body"], "data": [[1, BUS]]}},
    ],
    ids=str,
)
def test_a_request_without_texts_is_told_what_to_send(client, body):
    answer = client.post("/invocations", json=body)
    assert answer.status_code == 400
    assert "a column named 'text'" in answer.json()["message"]
