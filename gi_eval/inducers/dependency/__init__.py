"""Inducers of dependency trees, and the charts that they share."""
