"""What was really seen on a site, for later runs."""

from .learning import Experience, site_of

__all__ = ["Experience", "site_of"]
