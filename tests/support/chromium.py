"""Playwright on the system's Chromium, for looking at pages as a person would."""

from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

from sira.tools.browser.launch import find_chromium

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@asynccontextmanager
async def viewer():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(), args=[LOOPBACK_ONLY])
        page = await browser.new_page()
        page.set_default_timeout(120_000)
        yield page
