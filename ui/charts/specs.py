"""From an Altair chart to the Vega-Lite that a browser draws.

Write `x2=alt.X2("end:Q")` in a chart, and not `x2="end:Q"`: for each bare string, Altair searches its whole schema.
"""

from typing import Any

import altair as alt
from altair.utils.schemapi import disable_debug_mode

Drawing = alt.Chart | alt.LayerChart | alt.VConcatChart | alt.HConcatChart | alt.FacetChart
Spec = dict[str, Any]

# Altair checks each part against Vega-Lite's schema as it is built, which takes longer than the rest of a page.
disable_debug_mode()


def spec_of(drawing: Drawing) -> Spec:
    spec = drawing.to_dict(validate=False)
    # Altair's default size of 300 by 300 would override the page's.
    for side in ("continuousWidth", "continuousHeight"):
        spec.get("config", {}).get("view", {}).pop(side, None)
    return spec
