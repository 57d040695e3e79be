"""Users' files as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from navsim.errors import InputError


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot be read ({reason}). Check the name and the folder.") from None
    if len(content) > most_bytes:
        raise InputError(f"{path}: is over the limit of {most_bytes:,} bytes. Check that it is the right file.")
    # A short list of names gives the detector little to go on, so it chooses among the likely encodings only.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path}: is not a text file. Save it as UTF-8 text (in a spreadsheet, 'CSV UTF-8').")
    return str(match)
