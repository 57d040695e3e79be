"""The HTML reports of runs and experiments."""

from navsim.view.report.run import SECTIONS, Section

__all__ = ["SECTIONS", "Section"]
