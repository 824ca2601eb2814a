"""Redmine, an issue tracker of server-drawn pages, with three projects, 120 issues and their logged time."""

import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

from ...records import Records
from ..app import App, empty
from ..database import connect, copy_database, read_records
from ..sources import Debian

HERE = Path(__file__).parent
_INSTALLED = Path("/usr/share/redmine")
_PERSON = "(select firstname || ' ' || lastname from users where id = {})"
_NAME = "(select name from {} where id = {})"
_VIEWS = {
    "issues": f"""
        select id, subject, trim(coalesce(description, '')) description, start_date, due_date, estimated_hours,
            done_ratio, is_private, parent_id, author_id,
            {_NAME.format("projects", "project_id")} project, {_NAME.format("trackers", "tracker_id")} tracker,
            {_NAME.format("issue_statuses", "status_id")} status,
            {_NAME.format("enumerations", "priority_id")} priority,
            {_NAME.format("versions", "fixed_version_id")} version,
            {_NAME.format("issue_categories", "category_id")} category,
            {_PERSON.format("issues.assigned_to_id")} assignee,
            (select not is_closed from issue_statuses where id = status_id) open,
            (select group_concat(filename || ' ' || digest) from attachments
                where container_type = 'Issue' and container_id = issues.id) attachments
        from issues""",
    "time_entries": f"""
        select id, issue_id issue, hours, spent_on, comments, {_PERSON.format("user_id")} user,
            {_NAME.format("projects", "time_entries.project_id")} project,
            {_NAME.format("enumerations", "activity_id")} activity
        from time_entries""",
    "journals": "select * from journals where notes != ''",  # the others only mirror changes to issues
    "attachments": "select * from attachments where container_type != 'Issue'",
}


class Redmine(App):
    name = "redmine"
    sources = (Debian(("redmine", "redmine-sqlite", "ruby-webrick")),)
    environment = {"RAILS_ENV": "production", "REDMINE_LANG": "en", "RAILS_SERVE_STATIC_FILES": "1"}
    health_page = "/login"
    username = "admin"
    password = "Lark-spur-2026"

    def prepare(self) -> None:
        self._root, self.database = self.folder / "redmine", self.folder / "redmine.sqlite3"
        self._bundle = ("env", "-C", self._root, "bundle")
        # Debian's links to the system's own instance, which only root may read, are left out.
        shutil.copytree(_INSTALLED, self._root, ignore=shutil.ignore_patterns("instances", "database.yml", "*.lock"))
        gems = (self._root / "Gemfile").read_text(encoding="utf-8").replace(str(_INSTALLED), str(self._root))
        database = f"production:\n  adapter: sqlite3\n  database: {self.database}\n  timeout: 30000\n"
        mail = "production:\n  email_delivery:\n    delivery_method: :test\n"
        files = {
            "Gemfile": gems,
            "Gemfile.local": "gem 'webrick'\n",
            "config/additional_environment.rb": "config.allow_concurrency = false\n",  # or threads lock SQLite
            "config/database.yml": database,
            "config/configuration.yml": mail,
            "instances/default/config/database.yml": database,
            "instances/default/config/configuration.yml": mail,
            "instances/default/config/secret_key.txt": secrets.token_hex(40),
        }
        for folder in ("config", "log", "tmp", "public/plugin_assets"):
            empty(self._root / "instances" / "default" / folder)
        for name, text in files.items():
            (self._root / name).write_text(text, encoding="utf-8")
        self.space.run(*self._bundle, "install", "--local", "--quiet")

    def seed(self, into: Path) -> None:
        self.space.run(*self._rails("db:migrate"))
        self.space.run(*self._rails("runner"), HERE / "seed.rb", self.password)
        copy_database(self.database, into / "redmine.sqlite3")

    def restore(self, seeded: Path) -> None:
        copy_database(seeded / "redmine.sqlite3", self.database)
        empty(self._root / "instances" / "default" / "files")
        with connect(self.database) as database:  # the server keeps its settings until it sees a newer one
            database.execute("update settings set updated_on = strftime('%Y-%m-%d %H:%M:%f', 'now')")

    def server_command(self) -> Sequence[str | Path]:
        address = ("-b", "127.0.0.1", "-p", str(self.port))
        return *self._rails("server"), "-u", "webrick", *address, "-P", self.folder / "server.pid"

    def records(self) -> Records:
        return read_records(
            self.database,
            views=_VIEWS,
            skipped_tables=("journal_details", "tokens", "user_preferences"),
            skipped_columns=("last_login_on", "updated_on"),
        )

    def _rails(self, command: str) -> Sequence[str | Path]:
        return *self._bundle, "exec", "ruby", "bin/rails", command
