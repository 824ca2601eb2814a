"""A run as one HTML file that needs nothing else."""

from .page import Report, report

__all__ = ["Report", "report"]
