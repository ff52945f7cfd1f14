"""Discover readable features in a raw log (Arnold, Scheines and Beck). See docs/discovery.md."""

from fsmetrics.discovery.calculators import CALCULATORS, Calculator
