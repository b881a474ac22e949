"""Measure whether MiniLM tells meaning from wording: `python -m benchmarks.decoys`.

Each charter has three kinds of supplier. The texts are synthetic and model-labelled, and were not used to choose the
threshold.
"""

import numpy as np
from numpy.typing import NDArray

from discovery.embedders import MINILM

KINDS = {
    "Right trade, none of the charter's words": slice(0, 2),
    "Wrong trade, the charter's everyday words": slice(2, 3),
    "Wrong trade, the charter's key words in another sense": slice(3, 5),
}
CASES = {
    "We need a firm to repair the lifts in our tower blocks": (
        "Elevator maintenance, breakdown callouts and modernisation for high-rise buildings",
        "Passenger elevator engineers servicing apartment complexes",
        "We are the firm to call when you need a payroll run in our cloud accounts package",
        "Our gym coaches power lifts and starting blocks in the Tower fitness club",
        "We sell wooden toy blocks, to build a firm tower in the nursery",
    ),
    "The school wants hot meals cooked for its pupils each day": (
        "Education catering contractor serving children's lunches",
        "Canteen operator providing freshly prepared dinners at primary academies",
        "Same day van hire for the school or club that wants each of its trips insured",
        "Hot yoga school: each day its classes leave you cooked",
        "Eye drops for dilated pupils, hot compresses for each day",
    ),
    "Protect our network from hackers and viruses": (
        "Managed cybersecurity: firewalls, intrusion detection, anti-malware",
        "Penetration testing plus incident response for corporate IT",
        "Sand and gravel from our network of quarries, sheeted to protect the load",
        "Our clinic network offers flu jabs to protect you from viruses",
        "Golf lessons for hackers, from our network of coaches",
    ),
    "Remove asbestos from the old plant before it is knocked down": (
        "Licensed hazardous insulation abatement ahead of demolition",
        "Decontamination and dismantling of disused industrial factories",
        "Bread from the old mill, delivered before it is light to cafes down the coast",
        "Garden centre: remove the old plant from its pot before it droops down",
        "Knocked down prices from the old bookshop before it is closed",
    ),
    "Translate our contracts into French and German": (
        "Legal document localisation by certified linguists, all European languages",
        "Sworn interpreters for commercial agreements",
        "Our window cleaning contracts run into the evenings and weekends",
        "French and German wines, poured into our glasses",
        "We breed French bulldogs and German shepherds, sold with our contracts",
    ),
    "Clear snow and ice from our car parks in winter": (
        "Gritting, salt spreading plus ploughing for commercial premises",
        "Cold-weather road treatment: de-icing, snowploughs",
        "Clear tax and pensions advice from our offices in three business parks",
        "Ice cream and snow cones from our van in parks",
        "Clear acrylic car badges and winter coats from our shop",
    ),
}


def similarities() -> NDArray[np.float32]:
    """A row for each charter, and a column for each of its suppliers."""
    texts = [text for charter, suppliers in CASES.items() for text in (charter, *suppliers)]
    vectors = {text: vector / np.linalg.norm(vector) for batch in MINILM.embed(texts) for text, vector, _ in batch}
    return np.array([[vectors[charter] @ vectors[text] for text in suppliers] for charter, suppliers in CASES.items()])


def passing(similarity: NDArray[np.float32]) -> dict[str, str]:
    passed = similarity >= MINILM.threshold
    return {kind: f"{passed[:, columns].sum()} of {passed[:, columns].size}" for kind, columns in KINDS.items()}


def main() -> None:
    similarity = similarities()
    for kind, count in passing(similarity).items():
        print(f"{kind}: {count} reach {MINILM.threshold}.")
    print(f"A wrong supplier comes first for {(similarity.argmax(axis=1) >= 2).sum()} of {len(CASES)} charters.")


if __name__ == "__main__":
    main()
