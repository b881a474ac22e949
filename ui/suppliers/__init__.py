"""The parts of the Suppliers page."""
