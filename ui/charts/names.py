"""An axis of subjects' names."""

import altair as alt


def name_axis(skip: int = 0) -> alt.Axis:
    """Each label is shown without its first `skip` characters.

    Long names mostly differ at the end, as in `test / prompt / model`, so it is their middle that is cut.
    """
    name = f"slice(datum.value, {skip})"
    return alt.Axis(
        labelExpr=f"length({name}) > 36 ? slice({name}, 0, 11) + '…' + slice({name}, -24) : {name}",
        labelLimit=260,
        labelFontSize=13,
        labelOverlap=False,
        labelFlush=False,
        ticks=False,
    )
