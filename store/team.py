"""Who may use a shared app. It is said in Streamlit's `secrets.toml`, beside the settings of `st.login`:

    [access]
    viewers = ["example.org"]
    editors = ["audit@example.org"]

Streamlit takes a secrets file that it cannot read for one that is not there, which would turn sign-in off. So the
files are read here too, and half a configuration is an error.
"""

import tomllib
from collections.abc import Iterable, Mapping
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from scoring.errors import InputError
from scoring.rubric import describe

Role = Literal["viewer", "editor"]


def is_loopback(host: str | None) -> bool:
    """No address at all means every address."""
    try:
        return (host or "").lower() == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def _folded(address: str) -> str:
    """In lower case, but only ASCII: the Kelvin sign's lower case is `k`, and it is another person's address."""
    return address.encode().lower().decode()


def _rule(typed: str) -> str:
    rule = _folded(typed.strip()).removeprefix("@")
    labels = rule.rpartition("@")[2].split(".")
    if not all(label.replace("-", "").isalnum() for label in labels) or rule.count("@") > 1 or set(rule) & set("*, ;<"):
        raise ValueError(f"{typed!r} is not one e-mail address or one domain; there are no wildcards")
    return rule


class _Access(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    viewers: list[Annotated[str, AfterValidator(_rule)]] = []
    editors: list[Annotated[str, AfterValidator(_rule)]] = []

    @model_validator(mode="after")
    def _names_somebody(self) -> "_Access":
        if not self.viewers and not self.editors:
            raise ValueError("list at least one address or domain under viewers or editors")
        return self


class _Auth(BaseModel):
    model_config = ConfigDict(defer_build=True)

    redirect_uri: str
    #: Whoever guesses it can sign in as anyone.
    cookie_secret: Annotated[str, Field(min_length=32, repr=False)]
    client_id: Annotated[str, Field(min_length=1)]
    client_secret: Annotated[str, Field(min_length=1, repr=False)]
    server_metadata_url: str

    @field_validator("redirect_uri")
    @classmethod
    def _is_callback(cls, uri: str) -> str:
        parts = urlsplit(uri)
        if parts.scheme not in ("http", "https") or not parts.hostname or not uri.endswith("/oauth2callback"):
            raise ValueError("it must be the app's address followed by /oauth2callback")
        return uri

    @field_validator("server_metadata_url")
    @classmethod
    def _is_private(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(parts.hostname)):
            raise ValueError("it must start with https://")
        return url


class Team(BaseModel):
    model_config = ConfigDict(defer_build=True)

    auth: _Auth
    access: _Access

    def role(self, claims: Mapping[str, Any]) -> Role | None:
        """What somebody may do, given what the identity provider said of them."""
        address = verified_address(claims)
        names = {address, address.partition("@")[2]} if address else set()
        return "editor" if names & {*self.access.editors} else "viewer" if names & {*self.access.viewers} else None


def verified_address(claims: Mapping[str, Any]) -> str | None:
    """Some providers let anyone type any address. Microsoft Entra vouches for one with `xms_edov`."""
    address, verified = claims.get("email"), claims.get("email_verified", claims.get("xms_edov"))
    if claims.get("is_logged_in") is not True or not (verified is True or verified == "true"):
        return None
    return _folded(address) if isinstance(address, str) and address.count("@") == 1 else None


def read_team(files: Iterable[str | Path]) -> Team | None:
    """None where no file speaks of sign-in. As in Streamlit, a later file's table replaces an earlier one's."""
    tables: dict[str, Any] = {}
    where = None
    for file in map(Path, files):
        try:
            secrets = tomllib.loads(file.read_text(encoding="utf-8"))
        except FileNotFoundError:
            continue
        except OSError as error:
            raise InputError(f"{file} cannot be read, and may set up sign-in: {error.strerror}.") from None
        except ValueError as error:
            raise InputError(f"{file} is not TOML in UTF-8 without a byte order mark: {error}.") from None
        if any(name.lower() in Team.model_fields for name in secrets):
            tables, where = tables | secrets, file
    try:
        return Team.model_validate(tables) if where else None
    except ValidationError as error:
        raise InputError(f"{where}: sign-in is not fully set up. {describe(error)} See docs/team.md.") from None
