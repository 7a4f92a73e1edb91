"""Checking `c.CourseDirectory.db_url`, and printing it without its password."""

import re

_WITHOUT_CREDENTIALS = re.compile(r"(sqlite[\w+]*:)?[^:@=]*")
_SCHEME_AND_LOCATION = re.compile(r"([\w+]+:/+)?(?:[^?=]*(@[\w.:/-]*)(?:\?[^@]*)?|.*)", re.DOTALL)
_MALFORMED = (
    "it is malformed, so write it like 'sqlite:///gradebook.db' or "
    "'postgresql://USER:PASSWORD@HOST/DATABASE', with any @ in the password as %40"
)


def find_url_error(url: str) -> str | None:
    """Return why SQLAlchemy cannot use `url` and how to fix that, or None. It does not connect.

    SQLAlchemy's own messages are not used, since they can quote the password.
    """
    from sqlalchemy import create_engine, make_url  # Late: most courses set no URL.
    from sqlalchemy.exc import ArgumentError, NoSuchModuleError

    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        return _MALFORMED
    try:
        # The rest of a password with an unescaped @ is parsed as the host, which errors quote.
        if parsed.host and "@" in f"{parsed.host}{parsed.database}":
            return _MALFORMED
        create_engine(parsed).dispose()
    except ImportError as error:
        driver = error.name or parsed.get_driver_name()
        return f"its driver is missing, so install the module {driver} beside coursework"
    except NoSuchModuleError:
        return (
            f"SQLAlchemy has no dialect {parsed.drivername!r}, so install one, or use sqlite, "
            "postgresql or mysql"
        )
    except (ArgumentError, ValueError, TypeError):
        return _MALFORMED
    return None


def mask_url(url: object) -> str:
    """Return the `repr` of `url`, valid or not, with only the parts that cannot be a password."""
    if not isinstance(url, str):
        is_scalar = isinstance(url, int | float | None)
        return repr(url) if is_scalar else f"a value of type {type(url).__name__}"
    if _WITHOUT_CREDENTIALS.fullmatch(url):
        return repr(url)
    return repr(_SCHEME_AND_LOCATION.sub(r"\1***\2", url, count=1))
