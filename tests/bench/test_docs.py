import json
from importlib.resources import files

import httpx
import pytest

from sira.bench.suite import Attempt, Stage
from sira.bench.suites import docs
from sira.errors import SetupError
from support.bench import answered


@pytest.mark.parametrize("split", ["python", "git", "django"])
def test_every_right_page_is_served_and_counts_while_the_start_page_does_not(split):
    try:
        suite = docs.load(None, split)
    except SetupError as error:
        pytest.skip(str(error))
    lines = (files("sira.bench") / "questions" / f"{split}.jsonl").read_text().splitlines()
    with httpx.Client() as client:
        for task, question in zip(suite.tasks, map(json.loads, lines), strict=True):
            with task.stage(Stage()) as trial:
                assert not trial.grade(answered(url=trial.url), None).success
                for url in (trial.url.replace("index.html", page) for page in question["pages"]):
                    assert client.head(url).status_code == 200, url
                    assert trial.grade(answered(url=f"{url}?highlight=a#part"), None).success
                    assert not trial.grade(Attempt(outcome="max_steps", url=url), None).success


def test_the_wrong_folder_is_named(tmp_path):
    with pytest.raises(SetupError, match="install Debian's git-doc"):
        docs.load(tmp_path, "git")
    (tmp_path / "index.html").touch()
    with pytest.raises(SetupError, match="check --split"):
        docs.load(tmp_path, "git")
