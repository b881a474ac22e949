"""Recovering the formula behind reported totals. `scoring.explain.verdict.explain` is the way in.

Floats and SciPy only propose formulas. Every count of totals that reconcile comes from the integer core.
"""
