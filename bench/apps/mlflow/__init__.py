"""MLflow, a React app with virtual, sortable grids: two experiments with 150 training runs."""

from collections.abc import Sequence
from pathlib import Path

from ...records import Records
from ..database import copy_database, read_records
from ..python_app import PythonApp
from ..sources import PyPI

HERE = Path(__file__).parent
_VALUE = "(select value from {} where run_uuid = runs.run_uuid and key = '{key}') {key}"
_MEASURES = ", ".join(_VALUE.format("latest_metrics", key=key) for key in ("val_auc", "val_loss", "train_seconds"))
_VIEWS = {
    "runs": f"""
        select run_uuid id, name, status, lifecycle_stage, {_MEASURES}, {_VALUE.format("params", key="model")},
            (select name from experiments where experiment_id = runs.experiment_id) experiment
        from runs""",
    "tags": "select run_uuid || ' ' || key id, run_uuid run, key, value from tags where key != 'mlflow.runName'",
}


class MLflow(PythonApp):
    name = "mlflow"
    program = PyPI("mlflow", HERE / "requirements.txt")
    sources = (program,)
    environment = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "DO_NOT_TRACK": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    health_page = "/health"

    def seed(self, into: Path) -> None:
        self.space.run(*self.python, HERE / "seed.py", f"sqlite:///{self.database}")
        copy_database(self.database, into / "app.db")

    def server_command(self) -> Sequence[str | Path]:
        address = ("--host", "127.0.0.1", "--port", str(self.port))
        store = ("--backend-store-uri", f"sqlite:///{self.database}")
        return *self.python, "-m", "mlflow", "server", *address, *store, "--workers", "1"

    def records(self) -> Records:
        return read_records(self.database, views=_VIEWS, skipped_columns=("last_update_time",))
