import random
from fractions import Fraction

import polars as pl
import pytest

from scoring import core
from scoring.tipping import tipping_points
from scoring.what_if import Scenario, Trial, winners, with_share
from tests.builders import audited, rubric

BANDS = "bands = [{{ below_bp = {}, ceiling_bp = {} }}, {{ below_bp = {}, ceiling_bp = {} }}]"


def trial_of(scores, settings="", subjects=None, **weights):
    """`scores` maps a subject to its score on each criterion."""
    rows = [f"{name},{part},{score}" for name, own in scores.items() for part, score in zip(weights, own, strict=True)]
    return Trial(
        audited("\n".join(["subject,criterion,score", *rows]), rubric(settings, **weights), subjects), Scenario()
    )


def winners_with(trial, weights):
    return sorted(winners(trial.outcome(weights))["subject"])


def winners_at_every_share(trial, order):
    """10,001 contests in one pass of the core."""
    weights, shares = trial.recorded_weights, pl.DataFrame({"share": range(10_001)})
    card = (pl.col("share") * trial.cards.height + pl.col("row")).cast(pl.UInt32)
    cards = shares.join(trial.cards.with_row_index("row"), how="cross", maintain_order="left_right")
    share, weight = pl.col("share").cast(pl.Int128), pl.col("weight")
    weight = pl.when(order=order).then(share * (sum(weights) - weight)).otherwise((10_000 - share) * weight)
    cells = shares.join(trial.cells, how="cross", maintain_order="left_right")
    cells = cells.with_columns(card=card, row=card, weight=weight)
    cards, _ = core.total(
        cards.with_columns(card=card, contest=pl.col("share").cast(pl.UInt32)), cells, trial.rules.settings
    )
    found = dict(winners(core.rank(cards)).group_by("share").agg(pl.col("subject").sort()).iter_rows())
    return [found.get(share, []) for share in range(10_001)]


def random_trial(seed):
    rng = random.Random(seed)
    weights = {
        part: rng.choice([1, 1, 2, 3, 35, 10**15 + 1] + [0] * (part != "a")) for part in "abc"[: rng.randint(2, 3)]
    }
    # Close scores make floors and ties decide, and distant ones cross the bands.
    values = rng.choice([[50, 50.01, 50.02, 49.99], [0, 20, 40, 60, 80, 100], [10, 30, 95], range(101)])
    values = [*values, *[""] * rng.choice([0, len(values) // 2])]
    scores = {name: [rng.choice(values) for _ in weights] for name in "ABCD"[: rng.randint(2, 4)]}
    edges, ceilings = sorted(rng.sample([3000, 5000, 5001, 7000, 9000], 2)), rng.choices([1000, 4000, 5000, 8000], k=2)
    settings = [
        rng.choice(['missing = "zero"', "", ""]),
        rng.choice([BANDS.format(edges[0], ceilings[0], edges[1], ceilings[1]), ""]),
    ]
    order = "\n".join(["subject,submission_index", *(f"{name},{rng.randint(0, 1)}" for name in scores)])
    return trial_of(scores, "\n".join(settings), order, **weights)


@pytest.mark.parametrize("seed", range(24))
def test_the_reported_share_changes_the_winner_and_no_nearer_share_does(seed):
    trial = random_trial(seed)
    weights = trial.recorded_weights
    recorded = winners_with(trial, weights)
    for order, share, named in tipping_points(trial).iter_rows():
        if not recorded or weights[order] == sum(weights):
            assert share is None
            continue
        now = Fraction(weights[order] * 10_000, sum(weights))
        others = [at for at, found in enumerate(winners_at_every_share(trial, order)) if found != recorded]
        either_side = [at for at in others if at < now][-1:] + [at for at in others if at >= now][:1]
        assert share == min(either_side, key=lambda at: abs(at - now), default=None)
        if share is not None:
            assert winners_with(trial, with_share(weights, order, share)) == named != recorded
            if abs(share - now) >= 1:
                assert winners_with(trial, with_share(weights, order, share + (1 if share < now else -1))) == recorded


def test_a_tie_is_a_change_of_winner():
    # A has 80 - 40 * b and B has 40 + 40 * b. At 49.99% they floor to 60.00 and 59.99, and at 50% they are level.
    found = tipping_points(trial_of({"A": [80, 40], "B": [40, 80]}, a=3, b=1))
    assert found.rows() == [(0, 5000, ["A", "B"]), (1, 5000, ["A", "B"])]


def test_no_weight_unseats_a_subject_that_is_best_at_everything():
    assert tipping_points(trial_of({"A": [80, 60], "B": [70, 50]}, a=1, b=1))["share_bp"].to_list() == [None, None]


def test_a_weight_can_leave_nobody_with_a_total():
    assert tipping_points(trial_of({"A": [80, ""]}, a=1, b=1)).rows() == [(0, 0, []), (1, 10_000, [])]
