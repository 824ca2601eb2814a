"""From an address as the agent wrote it to the one that the browser opens."""

import re
from urllib.parse import quote, urljoin

from ...secrets import Vault
from ..traffic.allowlist import with_scheme

_PLACEHOLDER = re.compile(r"(?:\{\{|%7B%7B)(\w+)(?:\}\}|%7D%7D)", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^/]*\.(html?|php|aspx?|jsp|pdf|txt|json|xml|csv)([?#].*)?$", re.IGNORECASE)


def absolute_url(url: str, page: str) -> str:
    """Takes an address as the page's text shows it, or as a person would type it."""
    url = url.strip()
    try:
        return url and urljoin(page, url if _FILE_NAME.match(url) else with_scheme(url))
    except ValueError:
        return url


def revealed_url(url: str, vault: Vault) -> str:
    """PermissionError when a secret may not go to that address."""

    def value(match: re.Match[str]) -> str:
        return quote(vault.reveal(f"{{{{{match[1]}}}}}", url), safe="") if match[1] in vault.names else match[0]

    return _PLACEHOLDER.sub(value, url)
