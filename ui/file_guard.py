"""Sign-in for downloads and uploads.

Streamlit serves a download to anyone who has its address, and takes an upload from anyone who has a page open.
`streamlit run` offers no place for middleware, so the check goes on the class of its routes. That happens before the
first page is drawn, and so before there is any file to fetch.
"""

import json
from collections.abc import Callable
from functools import cache

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send
from streamlit.web.server.starlette.starlette_auth_routes import _get_cookie_value_from_request
from streamlit.web.server.starlette.starlette_routes import _ROUTE_MEDIA, _ROUTE_UPLOAD_FILE
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from scoring.errors import InputError
from store.team import Team


@cache
def install(current_team: Callable[[], Team | None]) -> None:
    unguarded = Route.handle

    def is_member(request: Request) -> bool:
        try:
            team = current_team()
        except InputError:
            return False
        signed = _get_cookie_value_from_request(request, USER_COOKIE_NAME)
        return bool(team and signed and team.role(json.loads(signed)))

    async def handle(self: Route, scope: Scope, receive: Receive, send: Send) -> None:
        if self.path.endswith((_ROUTE_MEDIA, _ROUTE_UPLOAD_FILE)) and not is_member(Request(scope)):
            await PlainTextResponse("Sign in to Crossfoot first.", 403)(scope, receive, send)
        else:
            await unguarded(self, scope, receive, send)

    Route.handle = handle  # type: ignore[method-assign]
