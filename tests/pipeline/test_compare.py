import json

import mlflow
import pandas as pd
import pytest
from command import NO_ENCODER, summary_of


def test_a_grid_is_ranked_survives_a_failure_and_resumes(feed, tmp_path, warm):
    feed[:600].to_parquet(tmp_path / "feed.parquet")
    grid = [
        "--models",
        "distilled,etm,lda,kmeans-sentence",
        "--embeddings",
        "frozen",
        "finetune",
        "--seeds",
        "0,1",
    ]
    arguments = [
        "compare",
        "feed.parquet",
        *grid,
        "--topics",
        8,
        "--epochs",
        3,
        "--reference",
        "feed.parquet",
        *NO_ENCODER,
        "--encoder",
        tmp_path / "absent",
    ]
    # The one model that needs the sentence encoder fails.
    result = summary_of(*arguments, cwd=tmp_path, command=warm)

    board = pd.read_csv(f"{result['folder']}/leaderboard.csv").set_index(["model", "embeddings"])
    runs = pd.read_parquet(f"{result['folder']}/runs.parquet")
    assert len(runs) == 12
    assert board.nmi.dropna().is_monotonic_decreasing
    assert board.loc["kmeans-sentence", "none"][["seeds", "failed"]].tolist() == [0, 2]
    etm = runs.query("model == 'etm' and embeddings == 'frozen'")
    assert board.loc["etm", "frozen"][["nmi", "nmi_std"]].tolist() == pytest.approx(
        [etm.nmi.mean(), etm.nmi.std()]
    )
    assert etm[["perplexity", "svm_rbf_f1", "npmi_reference", "fit_seconds"]].notna().all(axis=None)
    assert runs.query("model == 'distilled'").perplexity.isna().all()

    client = mlflow.MlflowClient(f"sqlite:///{tmp_path}/undersong-workspace/mlflow.db")
    parent = client.get_run(result["mlflow_run_id"]).info
    children = client.search_runs(
        [parent.experiment_id], f"tags.mlflow.parentRunId = '{parent.run_id}'"
    )
    assert sorted(child.info.status for child in children) == ["FAILED"] * 2 + ["FINISHED"] * 10
    assert [
        point.step for point in client.get_metric_history(etm.mlflow_run_id.iloc[0], "epoch/loss")
    ] == [1, 2, 3]
    assert "report.html" in [file.path for file in client.list_artifacts(parent.run_id)]
    assert not (tmp_path / "undersong-workspace/current").exists()

    again = warm(*arguments, "--json", cwd=tmp_path)
    assert again.stderr.count("train: reused") == 10
    assert json.loads(again.stdout)["leaderboard"] == result["leaderboard"]
