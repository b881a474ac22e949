"""Measure MiniLM's default threshold: `python -m benchmarks.threshold`.

Each charter below is paired with each description in the sample network. A pair is a match when the two are of one
trade. The texts are synthetic and the pairs model-labelled. The best threshold has the highest sum of the share of
matches kept and the share of other pairs cut (Youden's J), which does not depend on how many trades the sample has.
"""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from discovery.embedders import MINILM

NETWORK = Path(__file__).parents[1] / "recorded_runs" / "discovery" / "network.csv"
THRESHOLDS = np.arange(101) / 100

NEEDS = {
    "cold chain": (
        "Blood products must travel between our hospitals without warming up.",
        "Our creamery needs yoghurt and ice cream taken to shops every morning, kept cold all the way.",
    ),
    "freight": (
        "We have to ship 300 loads of flat-pack goods a month from the port to our distribution centres.",
        "The plant needs a transport partner for inbound raw materials and outbound orders.",
    ),
    "roofing": (
        "Rain is coming through the top of our depot, and the whole covering must be renewed.",
        "The housing association will re-roof 60 homes and replace their rainwater goods.",
    ),
    "solar": (
        "We want to generate our own electricity from sunlight at three sites.",
        "The university seeks a contractor for 2 MW of solar panels to cut its carbon emissions.",
    ),
    "security testing": (
        "Someone independent should try to hack our online shop before criminals do.",
        "We need our networks watched for cyber attacks, and help when there is a breach.",
    ),
    "catering": (
        "Eight hundred employees need feeding at breakfast and midday.",
        "The college is tendering its cafeteria, including hospitality for events.",
    ),
    "cleaning": (
        "Our premises must be vacuumed, dusted and mopped every evening.",
        "The trust needs a contractor to keep twelve buildings clean and hygienic.",
    ),
    "packaging": (
        "Our online orders need protective, plastic-free wrapping in our own colours.",
        "We buy four million cardboard shipping cases a year and want a second source.",
    ),
    "translation": (
        "Our product documentation must be available in Japanese, German and Arabic.",
        "The service needs help speaking and writing to residents who have no English.",
    ),
    "machining": (
        "We need 5,000 metal brackets and bushings manufactured to our drawings.",
        "Our pump factory will outsource lathe work on housings and spindles.",
    ),
    "recruitment": (
        "We must find 200 extra pickers and packers for the Christmas peak.",
        "The company wants a partner to fill its vacancies, from shop floor to board.",
    ),
    "waste": (
        "Rubbish from forty stores has to be taken away and reused where possible.",
        "The works needs its bins emptied and its spent chemicals dealt with lawfully.",
    ),
    "furniture": (
        "Our new headquarters needs somewhere for 400 people to sit and work.",
        "We are replacing the tables, seats and cabinets on three floors.",
    ),
    "legal": (
        "We are being sued by a distributor and need someone to act for us in court.",
        "The group is appointing a panel of lawyers for corporate and workplace matters.",
    ),
    "grounds": (
        "The grass, shrubs and flower beds around our campus need looking after.",
        "The parish wants a contractor for the upkeep of its parks and woodland.",
    ),
    "marketing": (
        "We want more shoppers to hear about our new drink.",
        "The bank seeks an agency to refresh its image and promote it nationally.",
    ),
}
#: Real charters say more than what they need. The second of each trade ends with terms that have no bearing on it.
TERMS = (
    " The contract starts in April and runs for three years, at sites in England and Wales. Bidders must hold"
    " ISO 9001, show two years of accounts and give three references."
)


def labelled_pairs() -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Similarities and labels, indexed by trade, charter and description."""
    network = pl.read_csv(NETWORK)
    charters = [[short, long + TERMS] for short, long in NEEDS.values()]
    texts = [*network["description"], *(charter for pair in charters for charter in pair)]
    vectors = {text: vector / np.linalg.norm(vector) for batch in MINILM.embed(texts) for text, vector, _ in batch}
    descriptions = np.array([vectors[text] for text in network["description"]])
    similarity = np.array([[vectors[charter] for charter in pair] for pair in charters]) @ descriptions.T
    return similarity, np.array([[(network["trade"] == trade).to_numpy()] * 2 for trade in NEEDS])


def best_threshold(similarity: NDArray[np.float32], match: NDArray[np.bool_]) -> float:
    def youden(kept: NDArray[np.bool_]) -> float:
        return float(kept[match].mean() - kept[~match].mean())

    return float(max(THRESHOLDS, key=lambda threshold: youden(similarity >= threshold)))


def describe(kept: NDArray[np.bool_], match: NDArray[np.bool_]) -> str:
    return f"keeps {kept[match].mean():.0%} of matches and cuts {1 - kept[~match].mean():.0%} of the rest"


def main() -> None:
    similarity, match = labelled_pairs()
    best = best_threshold(similarity, match)
    print(f"{match.size:,} pairs, of which {match.sum():,} match. The best threshold is {best:g}.")
    for threshold in sorted({best, 0.2, 0.25, 0.3, 0.35, 0.4}):
        print(f"  {threshold:.2f} {describe(similarity >= threshold, match)}")
    for at, kind in enumerate(("that only state the need", "with contract terms")):
        print(f"For charters {kind}, it {describe(similarity[:, at] >= best, match[:, at])}.")
    unseen = [best_threshold(np.delete(similarity, at, 0), np.delete(match, at, 0)) for at in range(len(NEEDS))]
    kept = similarity >= np.reshape(unseen, (-1, 1, 1))
    print(f"Chosen without each trade in turn ({min(unseen):g} to {max(unseen):g}), it {describe(kept, match)}.")


if __name__ == "__main__":
    main()
