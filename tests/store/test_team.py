import pytest

from scoring.errors import InputError
from store.team import read_team
from tests.sign_in import write_secrets


@pytest.fixture
def file(tmp_path):
    return tmp_path / "secrets.toml"


@pytest.mark.parametrize(
    ("claims", "role"),
    [
        ({"email": "KIM@Example.org"}, "editor"),
        ({"email": "clerk@example.org"}, "viewer"),
        ({"email": "anyone@partner.example"}, "viewer"),
        ({"email": "clerk@example.org", "email_verified": "true"}, "viewer"),
        ({"email": "clerk@example.org", "email_verified": "false"}, None),
        ({"email": "clerk@example.org", "email_verified": False, "xms_edov": True}, None),
        ({"email": "clerk@example.org", "is_logged_in": False}, None),
        ({"email": "clerk@notexample.org"}, None),
        ({"email": "clerk@sub.example.org"}, None),
        ({"email": "clerk@example.org.example.net"}, None),
        ({"email": "kim@example.org@example.net"}, None),
        ({"email": "example.org"}, None),
        ({"email": "\N{KELVIN SIGN}im@example.org"}, "viewer"),
        ({"email": None}, None),
    ],
)
def test_only_a_verified_address_that_matches_exactly_has_a_role(file, claims, role):
    team = read_team([write_secrets(file, viewers=["example.org", " @Partner.example"], editors=["Kim@example.org"])])
    assert team.role({"is_logged_in": True, "email_verified": True, **claims}) == role


def test_a_provider_must_vouch_for_the_address(file):
    team, claims = read_team([write_secrets(file)]), {"is_logged_in": True, "email": "clerk@example.org"}
    assert (team.role(claims), team.role(claims | {"xms_edov": True})) == (None, "viewer")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"viewers": [], "editors": []}, "at least one"),
        ({"viewers": "example.org"}, "viewers"),
        ({"viewers": ["*.example.org"]}, "no wildcards"),
        ({"viewers": ["*@example.org"]}, "no wildcards"),
        ({"viewers": [""]}, "one domain"),
        ({"editors": ["a@example.org, b@example.org"]}, "not one e-mail address"),
        ({"editor": ["a@example.org"]}, "unknown key"),
        ({"auth": {"cookie_secret": "guessable"}}, "at least 32"),
        ({"auth": {"client_id": ""}}, "client_id"),
        ({"app": "audit.example.org"}, "/oauth2callback"),
        ({"provider": "http://id.example.org"}, "https://"),
    ],
)
def test_faulty_settings_are_refused_without_showing_a_secret(file, changes, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_team([write_secrets(file, **changes)])
    assert not any(secret in str(refusal.value) for secret in ("guessable", "for tests only"))


@pytest.mark.parametrize(
    "content",
    [b"[auth]\n", b"[Auth]\n", b'[access]\nviewers = ["example.org"]', b"[auth", b"\xef\xbb\xbf", b"\xff\xfe"],
)
def test_half_a_file_never_means_no_sign_in(file, content):
    file.write_bytes(content)
    with pytest.raises(InputError, match=r"secrets\.toml"):
        read_team([file])


def test_secrets_for_other_things_do_not_turn_sign_in_on_or_off(file, tmp_path):
    file.write_text('api_key = "x"')
    assert read_team([file, tmp_path / "absent.toml"]) is None
    assert read_team([write_secrets(tmp_path / "first.toml"), file]).access.viewers == ["example.org"]
