"""The parts of the Repeats page."""
