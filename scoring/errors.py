"""The failures that are the user's to put right. Anything else that is raised is a fault of ours."""


class InputError(Exception):
    """Bad input or set-up. The message says where it is and what to change."""


class OutageError(Exception):
    """A provider did not answer. The work so far is kept, and the same command finishes it."""
