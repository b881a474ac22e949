import pytest

from store.inputs import SourceFile
from store.readers.preview import OWN_CRITERION, as_mapping, criteria_in, preview, propose
from store.reading import ReadOptions


def columns(text):
    return preview(SourceFile("a.csv", text.encode()), ReadOptions()).columns


@pytest.mark.parametrize(
    ("text", "roles", "criteria"),
    [
        (
            "Project,Vendor,Metric,Rating,Comment\nP,A,Plan,4,Fine\nP,A,plan,3,Fine\nP,A,Past,3,Fine\n",
            {"Project": "group", "Vendor": "subject", "Metric": "criterion", "Rating": "score", "Comment": "reason"},
            ["plan", "Past"],
        ),
        (
            "Angebote\nNo;Firma;Qualität;Qualität reason;Score\n1;A;7,5;Gut;75%\n",
            {
                "Firma": "subject",
                "Qualität": OWN_CRITERION,
                "Qualität reason": "Qualität reason",
                "Score": "reported_total",
            },
            ["Qualität"],
        ),
    ],
)
def test_roles_are_proposed_from_names_and_content(text, roles, criteria):
    found = columns(text)
    assert propose(found, None) == roles
    assert criteria_in(found, roles) == criteria


def test_only_what_the_headers_do_not_say_needs_a_map():
    roles = {"Firm": "subject", "Site": "subject", "Run": "run"}
    mapping = as_mapping(["Firm", "Site", "Run", "source"], roles, ["subject", "run", "source", "judge"])
    assert mapping == {"subject": "Firm+Site", "source": ""}
