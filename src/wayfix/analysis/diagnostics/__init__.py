"""What is wrong with a survey, what its signals look like, and how well they can locate."""

from wayfix.analysis.diagnostics.findings import Finding
from wayfix.analysis.diagnostics.inspection import Inspection, inspect

__all__ = ["Finding", "Inspection", "inspect"]
