"""Text that came from a page."""


def one_line(value: object) -> str:
    """Also replaces half an emoji, which JavaScript allows and no file can hold."""
    return " ".join(str(value or "").encode(errors="replace").decode().split())
