"""The apps by name, and their tasks."""

from collections import Counter
from collections.abc import Sequence

from . import gitea, mlflow, redmine, streamlit, wordpress
from .app import App
from .gitea.tasks import JOBS as GITEA_JOBS
from .job import Job
from .mlflow.tasks import JOBS as MLFLOW_JOBS
from .redmine.tasks import JOBS as REDMINE_JOBS
from .streamlit.tasks import JOBS as STREAMLIT_JOBS
from .wordpress.tasks import JOBS as WORDPRESS_JOBS

_JOBS: dict[type[App], Sequence[Job]] = {
    redmine.Redmine: REDMINE_JOBS,
    wordpress.WordPress: WORDPRESS_JOBS,
    gitea.Gitea: GITEA_JOBS,
    mlflow.MLflow: MLFLOW_JOBS,
    streamlit.Streamlit: STREAMLIT_JOBS,
}
APPS = {app.name: app for app in _JOBS}


def jobs_of(app: type[App]) -> dict[str, Job]:
    """By names such as redmine-bulk-assign-1: the app, the kind and a number."""
    numbers: Counter[str] = Counter()
    named: dict[str, Job] = {}
    for job in _JOBS[app]:
        numbers[job.kind] += 1
        named[f"{app.name}-{job.kind}-{numbers[job.kind]}"] = job
    return named
