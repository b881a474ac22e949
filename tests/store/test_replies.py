import pytest

from scoring.audit import audit
from scoring.errors import InputError
from store.replies import read_replies
from store.samples import FOLDER, sample_inputs


def test_the_real_replies_give_the_totals_of_the_run_that_made_them():
    result = next(audit(each.records) for each in sample_inputs() if "SmolLM2" in each.name)
    # Price 0.4 * 9000; the lower of 5 and 3 is 0.35 * 6000; two 4s without real quotes are 1s, 0.25 * 2000.
    assert result.scorecards.filter(subject="Tolliver and Sons", run="fresh 1")["total_bp"].item() == 6200
    assert (
        result.judgements["invalid"].drop_nulls().to_list()
        == ["The answer was cut off at the token limit (length)."] * 4
    )


def test_a_file_that_is_cut_short_names_its_line():
    with pytest.raises(InputError, match="line 12 is not a stored reply"):
        list(read_replies((FOLDER / "smollm2" / "replies.jsonl").read_bytes()[:-10]))
