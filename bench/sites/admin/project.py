# pyright: basic
"""Django's settings and start-up. Django is configured once per process, so each request picks its database."""

import logging
import secrets
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connections

_CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")

settings.configure(
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF=f"{__package__}.urls",
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in _CONTRIB), f"{__package__}.apps.Store"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],  # the password is public, and logins are many
    STATIC_URL="/static/",
    USE_TZ=False,
    TIME_ZONE="UTC",
    LOGGING_CONFIG=None,
)
django.setup()
logging.getLogger("django").setLevel(logging.ERROR)  # not a line for each missing icon


def application(database: Path) -> WSGIApplication:
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.handlers.wsgi import WSGIHandler

    handler = StaticFilesHandler(WSGIHandler())

    def handle(environ, start_response) -> Any:
        _use(database)
        return handler(environ, start_response)

    return handle


@cache
def seeded_database() -> bytes:
    # In a thread, because Django refuses to query beside a running event loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(_build).result()


def _build() -> bytes:
    from .seed import seed

    with tempfile.TemporaryDirectory(prefix="sira-admin-") as folder:
        database = Path(folder) / "seed.sqlite3"
        _use(database)
        connections["default"].cursor().execute("PRAGMA synchronous = OFF")
        call_command("migrate", run_syncdb=True, verbosity=0)
        seed()
        connections.close_all()
        return database.read_bytes()


def _use(database: Path) -> None:
    """Each thread has a connection object of its own."""
    connection = connections["default"]
    connection.settings_dict = {**connection.settings_dict, "NAME": str(database)}
