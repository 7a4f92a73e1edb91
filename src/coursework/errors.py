"""What can go wrong, in words meant for the instructor."""


class CourseworkError(Exception):
    """Something needs the instructor. The message names the file, the cause and the next step."""


class UsageError(CourseworkError):
    """The command was given something that does not exist or make sense."""


class NotGradable(CourseworkError):
    """One submission cannot be given a mark. It is never recorded as a zero."""


def explain(error: Exception) -> str:
    """Any error as a sentence. An unexpected one keeps its traceback in a file that this names."""
    if isinstance(error, CourseworkError):
        message = str(error)
        return message if message.endswith((".", "?", ".)")) or "\n" in message else f"{message}."
    if isinstance(error, OSError) and error.errno:
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}. Put that right and run this again."
    from traitlets import TraitError  # Late, since every command and worker loads this file.

    if isinstance(error, TraitError):  # From one of nbgrader's classes, as it reads its settings.
        return f"Correct this setting in nbgrader_config.py: {error}"
    failure = f"An unexpected error occurred, {repr(error)[:300]}"
    try:
        return f"{failure}: please report it, with the traceback in {_keep_traceback(error)}"
    except OSError as cause:
        return f"{failure}, and its traceback could not be saved ({cause.strerror})."


def _keep_traceback(error: Exception) -> str:
    """Write it where only this user can read it, since it may quote a hidden test."""
    from tempfile import NamedTemporaryFile  # Late, since every command and worker loads this file.
    from traceback import format_exception

    with NamedTemporaryFile(prefix="coursework-error-", suffix=".txt", delete=False) as file:
        file.write("".join(format_exception(error)).encode(errors="backslashreplace"))
    return file.name
