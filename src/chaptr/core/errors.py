"""Failures that are shown to the user as one line: the cause, then the remedy."""


class ChaptrError(Exception):
    """The job failed although the call and its input were usable."""

    exit_code = 1


class InputError(ChaptrError):
    """The call is wrong or its input is unusable."""

    exit_code = 2


def first_line(error: BaseException) -> str:
    """A library's error, as the cause in such a line."""
    return str(error).strip().partition("\n")[0]
