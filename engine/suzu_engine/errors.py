"""Failures that a user can act on."""


class SuzuError(Exception):
    """Its message is one line that names the cause and the fix."""


class Conflict(SuzuError):
    """Someone else changed the same thing first. Nothing was written."""


class Damaged(SuzuError):
    """A stored file cannot be read. It is left as it is."""


class Cancelled(SuzuError):
    """The user stopped a long job. What it had finished is kept."""


def describe(error: BaseException) -> str:
    """One line for a front end to show."""
    if isinstance(error, SuzuError):
        text = str(error)
    elif isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        text = f"{error.strerror or error}{place}. Check the path, its permissions and the free space, then try again."
    else:
        text = f"Unexpected {type(error).__name__}: {error}. Run `suzu doctor` and `suzu verify`."
    return " ".join(text.split())
