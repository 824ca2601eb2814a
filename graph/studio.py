"""The graph that langgraph.json gives to LangGraph Studio. The environment chooses its model and start page."""

import os

from ..tools.browser import Browser
from .agent import create_sira

graph = create_sira(os.environ.get("SIRA_MODEL") or None, Browser(os.environ.get("SIRA_START_URL") or None))
