"""Imported by the fork server, so that its processes need not import browser-use."""

from sira.tools.browser.launch import adapter

adapter.client_class()
