"""Files from the browser. An upload is bytes with a label, so it can never name a path or address on the server."""

from collections.abc import Sequence

import streamlit as st

from scoring import limits
from store.inputs import SourceFile

_MEGABYTES = limits.UPLOAD_BYTES // 10**6


def one(label: str, key: str, help: str | None = None) -> SourceFile | None:
    # Files are told apart by their content, so no ending is refused here.
    file = st.file_uploader(label, key=key, help=help, max_upload_size=_MEGABYTES)
    return None if file is None else SourceFile(file.name, file.getvalue())


def several(label: str, key: str, help: str | None = None) -> list[SourceFile]:
    files = st.file_uploader(label, key=key, help=help, max_upload_size=_MEGABYTES, accept_multiple_files=True)
    return [SourceFile(file.name, file.getvalue()) for file in files]


def identity(*keys: str) -> tuple[str, ...]:
    """What these uploaders hold, as a cache key that does not take a pass over the bytes."""
    held = (st.session_state.get(key) for key in keys)
    return tuple(file.file_id for each in held if each for file in (each if isinstance(each, Sequence) else [each]))
