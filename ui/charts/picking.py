"""Making marks clickable."""

import altair as alt


def pick() -> alt.Parameter:
    """Add this to the layer whose data has `card`, and `ui.widgets.chart` opens the drawer of a clicked mark."""
    return alt.selection_point(name="pick", fields=["card"], toggle=False)
