"""The graph that langgraph.json gives to LangGraph Studio. The environment chooses its model and start page."""

import logging
import os

from ..tools.browser import Browser
from .agent import create_sira

# The server's check for blocking calls watches every event loop, also the browser's own, where they delay no request.
if os.environ.get("LANGGRAPH_ALLOW_BLOCKING") == "false":
    logging.getLogger("sira").warning("To run sira and not only see it, start with `langgraph dev --allow-blocking`.")

graph = create_sira(os.environ.get("SIRA_MODEL") or None, Browser(os.environ.get("SIRA_START_URL") or None))
