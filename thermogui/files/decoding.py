"""Text, in the encodings that spreadsheets and Windows programs save."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, less any byte-order mark. What is not text is a ValueError."""
    import chardet  # slow to load

    # All of it is examined, as the first accent may be in the last line.
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise ValueError("it is not text")
    return data.decode(encoding, errors)
