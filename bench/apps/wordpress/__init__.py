"""WordPress on a MariaDB of its own: a tea shop's journal, with 40 posts and comments that await moderation."""

import getpass
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from ...records import Records
from ..app import App, empty
from ..sources import Debian

HERE = Path(__file__).parent
_PHP = ("php-cli", "php-cgi", "php-mysql", "php-xml", "php-mbstring", "php-gd")


class WordPress(App):
    name = "wordpress"
    sources = (
        Debian(
            ("wordpress", "wordpress-theme-twentytwentyone", "mariadb-server", *_PHP),
            without=("apache2", "libapache2-mod-php"),
        ),
    )
    environment = {"PHP_CLI_SERVER_WORKERS": "4"}
    front_page = "/wp-admin/"
    health_page = "/wp-login.php"
    username = "admin"
    password = "Lark-spur-2026"

    def prepare(self) -> None:
        self._site, self._socket = self.folder / "www", self.folder / "db.sock"
        self._client = ("--no-defaults", f"--socket={self._socket}", "--user=root")
        shutil.copytree("/usr/share/wordpress", self._site, ignore=shutil.ignore_patterns(".htaccess", "wp-config.php"))
        shutil.copy(HERE / "wp-config.php", self._site)
        empty(self._site / "wp-content" / "mu-plugins")
        shutil.copy(HERE / "offline.php", self._site / "wp-content" / "mu-plugins")
        (self.folder / "origin").write_text(self.origin, encoding="utf-8")

        store = ("--no-defaults", f"--user={getpass.getuser()}", f"--datadir={self.folder / 'db'}")
        quick = ("--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0")
        self.space.run("mariadb-install-db", *store, *quick, "--auth-root-authentication-method=normal")
        database = self.space.start("mariadbd", *store, *quick, f"--socket={self._socket}", "--skip-networking")
        self.space.wait_until(self._socket.exists, database)

    def seed(self, into: Path) -> None:
        self.sql("create database wp")
        self.space.run("php", HERE / "seed.php", "install", self.password)
        self.space.run("php", HERE / "seed.php", "fill")
        dump = self.space.run("mariadb-dump", *self._client, "--add-drop-database", "--databases", "wp")
        (into / "wp.sql").write_bytes(dump)

    def restore(self, seeded: Path) -> None:
        self.sql(f"source {seeded / 'wp.sql'}")
        empty(self._site / "wp-content" / "uploads")

    def server_command(self) -> Sequence[str | Path]:
        return "php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", "-t", self._site

    def records(self) -> Records:
        return json.loads(self.space.run("php", HERE / "records.php"))

    def sql(self, statements: str) -> None:
        self.space.run("mariadb", *self._client, "--execute", statements)
