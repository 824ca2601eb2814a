"""The connection to the browser, and its tabs and frames."""
