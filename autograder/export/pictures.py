"""Students' own pictures, made small enough to send back to a whole class."""

import base64
import functools
import io

from PIL import Image, ImageOps

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_MOST_PIXELS, _SMALL = 60_000_000, 20_000  # the second is in characters of base 64
_BOX = (900, 1_300)


@functools.lru_cache(16)  # a page is written again at each save
def shrunk(address: str) -> str:
    """A data: address, or "" if the picture cannot be read."""
    if len(address) < _SMALL:
        return address
    try:
        content = io.BytesIO(base64.b64decode(address.partition(",")[2]))
        with Image.open(content, formats=_FORMATS) as opened:
            if opened.width * opened.height > _MOST_PIXELS:
                return ""
            opened.draft("RGB", _BOX)
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    page.thumbnail(_BOX)
    page.save(file := io.BytesIO(), "WEBP", quality=30, method=2)
    return min(
        address, f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}", key=len
    )
