"""Settings for sign-in, for tests to write and spoil."""

import tomli_w


def write_secrets(file, app="https://audit.example.org", provider="https://id.example.org", auth=None, **access):
    settings = {
        "redirect_uri": f"{app}/oauth2callback",
        "cookie_secret": "for tests only " * 3,
        "client_id": "crossfoot",
        "client_secret": "for tests only",
        "server_metadata_url": f"{provider}/.well-known/openid-configuration",
        **(auth or {}),
    }
    access = {"viewers": ["example.org"], "editors": ["chair@example.org"], **access}
    file.parent.mkdir(exist_ok=True)
    file.write_text(tomli_w.dumps({"auth": settings, "access": access}), encoding="utf-8")
    return file
