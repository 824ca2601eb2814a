"""The work to be done in MLflow."""

from dataclasses import dataclass

from ...records import Records
from ..job import Job, Wanted, where


@dataclass
class BestRun(Job):
    kind = "best-run"
    experiment: str
    metric: str
    highest: bool

    @property
    def goal(self) -> str:
        end = "highest" if self.highest else "lowest"
        return f"Which run of the experiment {self.experiment} has the {end} {self.metric}, and what is its value?"

    def wanted(self, seeded: Records) -> Wanted:
        runs = where(seeded, "runs", experiment=self.experiment).values()
        best, *others = sorted(runs, key=lambda run: run[self.metric], reverse=self.highest)
        return Wanted(name=best["name"], rivals=[run["name"] for run in others], figure=best[self.metric])


@dataclass
class RenameRun(Job):
    kind = "rename-run"
    experiment: str
    old: str
    new: str

    @property
    def goal(self) -> str:
        return f"In the experiment {self.experiment}, rename the run {self.old} to '{self.new}'."

    def wanted(self, seeded: Records) -> Wanted:
        (run,) = where(seeded, "runs", experiment=self.experiment, name=self.old)
        return Wanted(changed={run: {"name": self.new}})


@dataclass
class DeleteRuns(Job):
    kind = "delete-runs"
    experiment: str
    model: str
    seconds: int

    @property
    def goal(self) -> str:
        return (
            f"In the experiment {self.experiment}, delete every run whose parameter model is {self.model} "
            f"and whose metric train_seconds is above {self.seconds}."
        )

    def wanted(self, seeded: Records) -> Wanted:
        runs = where(seeded, "runs", experiment=self.experiment, model=self.model)
        slow = [name for name, run in runs.items() if run["train_seconds"] > self.seconds]
        return Wanted(changed={name: {"lifecycle_stage": "deleted"} for name in slow})


JOBS = (
    BestRun("churn-model", "val_auc", highest=True),
    BestRun("demand-forecast", "val_loss", highest=False),
    RenameRun("churn-model", "icy-cod-287", "baseline-march"),
    RenameRun("demand-forecast", "brisk-gnu-597", "holiday-peak"),
    DeleteRuns("churn-model", "logreg", 800),
    DeleteRuns("demand-forecast", "xgboost", 600),
)
