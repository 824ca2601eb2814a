"""Looks behind a link without the browser: one plain request, with no cookies, credentials or scripts."""

import asyncio
from collections.abc import Callable
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import urljoin

import httpx

from ....links import is_page, looks_read_only, page_address
from ....state import Preview
from ...secrets import origin_of
from .page import read_preview

MAX_BYTES = 1_000_000
MAX_SECONDS = 8.0
MAX_REDIRECTS = 5
_HEADERS = {
    "Sec-Purpose": "prefetch",
    "Accept": "text/html,application/xhtml+xml",
    # Compression would let a small reply unpack to far more than the cap.
    "Accept-Encoding": "identity",
    "User-Agent": "Mozilla/5.0 (compatible; sira link preview)",
}


class Previewer:
    def __init__(self, allows: Callable[[str], bool], proxy: str | None = None, *, verify: bool = True) -> None:
        self.loads = 0
        self._allows = allows
        self._proxy, self._verify = proxy, verify
        self._client: httpx.AsyncClient | None = None
        self._opening = asyncio.Lock()

    async def fetch(self, url: str, from_url: str) -> Preview | None:
        """None when the link may not be fetched, or the reply says nothing about what the browser would show."""
        address = page_address(url)
        if "#" in address or not self._may_fetch(address, from_url):
            return None
        try:
            client = await self._open()
            self.loads += 1
            async with asyncio.timeout(MAX_SECONDS):
                document = await self._download(client, address, from_url)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, ValueError, ImportError):
            return None
        return await asyncio.to_thread(read_preview, *document) if document else None

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()
            self._client = None

    def _may_fetch(self, url: str, from_url: str) -> bool:
        return is_page(url) and origin_of(url) == origin_of(from_url) and looks_read_only(url) and self._allows(url)

    async def _open(self) -> httpx.AsyncClient:
        async with self._opening:
            # Loading the certificates would stall every session on the shared loop.
            self._client = self._client or await asyncio.to_thread(
                httpx.AsyncClient,
                headers=_HEADERS,
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
                proxy=self._proxy,
                verify=self._verify,
                trust_env=False,
                timeout=None,
            )
            return self._client

    async def _download(
        self, client: httpx.AsyncClient, url: str, from_url: str
    ) -> tuple[str, bytes, str | None] | None:
        """The final address, the body up to the cap, and its declared encoding."""
        for _ in range(MAX_REDIRECTS + 1):
            async with client.stream("GET", url) as response:
                if response.has_redirect_location:
                    url = urljoin(url, response.headers["location"])
                    if not self._may_fetch(url, from_url):
                        return None
                    continue
                if not _is_shown_as_page(response):
                    return None
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) >= MAX_BYTES:
                        break
                return url, bytes(body[:MAX_BYTES]), response.charset_encoding
        return None


def _is_shown_as_page(response: httpx.Response) -> bool:
    return (
        response.is_success
        and "html" in response.headers.get("content-type", "").lower()
        and not response.headers.get("content-disposition", "").lower().startswith("attachment")
    )
