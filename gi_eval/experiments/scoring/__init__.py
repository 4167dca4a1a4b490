"""Scores against gold, paired tests, agreement and single sentences."""
