import os

import pytest
from hypothesis import settings

from support.postgres import postgres  # noqa: F401
from support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's runs, memory, keys or tracing."""
    for name in list(os.environ):
        if name.startswith(
            (
                "OPENAI_",
                "LANGSMITH_",
                "LANGCHAIN_",
                "ANTHROPIC_",
                "GOOGLE_",
                "GEMINI_",
                "AWS_",
                "AZURE_",
                "OLLAMA_",
                "OPENROUTER_",
            )
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SIRA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def site():
    with Site() as served:
        yield served
