"""Pictures that travel inside a page, which therefore loads nothing."""

import base64
import re

TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}


def picture_address(name: str, content: bytes) -> str:
    """Returns a picture as a data URL, or "" if the name is not that of a picture.

    In an `<img>`, a browser runs none of an SVG's scripts.
    """
    kind = TYPES.get(name.rpartition(".")[2].lower())
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}" if kind else ""


def described(html: str, *, every_picture: bool = False) -> str:
    """Puts its description in place of each picture that has no address."""

    def description(picture: re.Match[str]) -> str:
        if not every_picture and ' src="' in picture[0]:
            return picture[0] if ' alt="' in picture[0] else picture[0].replace("<img", '<img alt=""', 1)
        alt = re.search(r' alt="([^"]+)"', picture[0])
        return f"<i>[{alt[1] if alt else '…'}]</i>"

    return re.sub(r'<img(?: [\w-]+="[^"]*")*>', description, html)
