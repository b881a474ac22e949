"""Supplier search. It gives candidates, never a score."""
