"""The parts of the Drawer page."""
