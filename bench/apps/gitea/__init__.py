"""Gitea, a code forge with scripted dropdowns and a code editor: three repositories and 120 issues."""

import io
import os
import shutil
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from ...records import Records
from ..app import App
from ..database import read_records
from ..sources import CondaForge, Debian
from .seed import seed_gitea

HERE = Path(__file__).parent
_PROGRAM = CondaForge("gitea", "1.25.5")
_VIEWS = {
    "issue": """
        select id, (select name from repository where id = repo_id) repository, "index" number, name title,
            trim(content) body, is_closed closed, is_locked, is_pull, ref, deadline_unix, time_estimate,
            (select name from milestone where id = milestone_id) milestone,
            (select group_concat(name, ', ') from (select name from label
                where id in (select label_id from issue_label where issue_id = issue.id) order by 1)) labels,
            (select group_concat(name, ', ') from (select name from user
                where id in (select assignee_id from issue_assignees where issue_id = issue.id) order by 1)) assignees
        from issue""",
    "comment": "select * from comment where type = 0",  # the others only mirror changes to issues
    "watch": "select * from watch where mode != 3",  # 3 is watching that a contribution sets off
}
_IN_ISSUE_VIEW = ("issue_label", "issue_assignees")
_BOOKKEEPING = (
    *("action", "app_state", "auth_token", "branch", "commit_status_index", "issue_content_history", "issue_index"),
    *("issue_user", "language_stat", "notice", "notification", "repo_archiver", "repo_indexer_status", "repo_license"),
    *("session", "system_setting", "upload", "user_setting"),
)
_DERIVED = (
    *("updated_unix", "last_login_unix", "size", "git_size", "num_issues", "num_closed_issues", "completeness"),
    *("language", "diff_view_style"),
)


class Gitea(App):
    name = "gitea"
    sources = (_PROGRAM, Debian(("git",)))
    health_page = "/api/healthz"
    username = "maria"
    password = "Tr1cky-Otter-42"

    def prepare(self) -> None:
        self._data = self.folder / "data"
        self.database = self._data / "gitea.db"
        # A copy, since the user that it runs as may not be let into root's folders.
        self._gitea = (shutil.copy(_PROGRAM.folder / "bin" / "gitea", self.folder), "--config", self.folder / "app.ini")
        settings = Template((HERE / "app.ini").read_text(encoding="utf-8"))
        (self.folder / "app.ini").write_text(settings.substitute(folder=self.folder, port=self.port), encoding="utf-8")
        self._leave_root()

    def seed(self, into: Path) -> None:
        self.space.run(*self._gitea, "migrate")
        login = ("--username", self.username, "--password", self.password, "--email", "maria@example.test")
        self.space.run(*self._gitea, "admin", "user", "create", "--admin", *login, "--must-change-password=false")
        self.serve()
        seed_gitea(self.origin, self.username, self.password)
        self.halt()
        shutil.copytree(self._data, into / "data", ignore=shutil.ignore_patterns("queues", "tmp", "home"))

    def restore(self, seeded: Path) -> None:
        self.halt()  # it caches what it has read of the repositories
        shutil.rmtree(self._data, ignore_errors=True)
        shutil.copytree(seeded / "data", self._data)
        self._leave_root()

    def server_command(self) -> Sequence[str | Path]:
        return *self._gitea, "web"

    def records(self) -> Records:
        skipped = (*_IN_ISSUE_VIEW, *_BOOKKEEPING)
        rows = read_records(self.database, views=_VIEWS, skipped_tables=skipped, skipped_columns=_DERIVED)
        return {**rows, **self._files()}

    def _files(self) -> Records:
        """Every file on every branch."""
        files: dict[str, Mapping[str, object]] = {}
        for repository in sorted(self._data.glob("gitea-repositories/*/*.git")):
            git = ("git", "--git-dir", repository)
            for branch in self.space.run(*git, "branch", "--format=%(refname:short)").decode().split():
                with tarfile.open(fileobj=io.BytesIO(self.space.run(*git, "archive", branch))) as tree:
                    for member in tree:
                        if content := tree.extractfile(member):
                            text = content.read().decode(errors="replace")
                            files[f"file/{repository.stem}/{branch}/{member.name}"] = {"table": "file", "text": text}
        return files

    def _leave_root(self) -> None:
        if os.geteuid() == 0:  # Gitea refuses to run as root
            self.space.hand_to("nobody")
