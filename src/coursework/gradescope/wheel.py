"""This package as a wheel, made from its installed files and without the shipped solutions."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from coursework.course.files import list_files

_PACKAGE = Path(__file__).resolve().parents[1]
_WHEEL = b"Wheel-Version: 1.0\nGenerator: coursework\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel() -> tuple[str, bytes]:
    """The wheel's file name and its content."""
    installed = distribution("coursework")
    stem = f"coursework-{installed.version}"
    own = list_files(_PACKAGE, ignore=("shipped", "__pycache__", ".*"), links=True)
    files = {f"coursework/{name}": path.read_bytes() for name, path in own.items()}
    info = f"{stem}.dist-info"
    files[f"{info}/WHEEL"] = _WHEEL
    for name in ("METADATA", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def zipped(files: dict[str, bytes], programs: frozenset[str] = frozenset()) -> bytes:
    """A zip that depends only on these files, of which `programs` are executable."""
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name)
            entry.external_attr = (0o100755 if name in programs else 0o100644) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return content.getvalue()


def _hash(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
