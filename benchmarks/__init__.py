"""Timings of whole processes, beside peers that do the same sums."""
