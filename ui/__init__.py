"""The page frame, widgets and charts."""
