"""Cookies and web storage, saved and restored."""
