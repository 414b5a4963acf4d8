"""The one thing that headcore needs of an image: its height."""

from __future__ import annotations

from types import ModuleType

from headcore.io.files import PathLike, reading

_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)


def pillow() -> ModuleType:
    """Return Pillow's Image module, or say how to get it."""
    try:
        from PIL import Image
    except ImportError:
        raise ValueError("the raw data set needs the 'dad' extra: pip install pillow") from None
    return Image


def image_height(path: PathLike) -> int:
    """Return the height as OpenCV gives it: by content, and turned upright by its EXIF tag."""
    with (
        reading(path),
        pillow().open(path, formats=("PNG", "JPEG", "WEBP", "BMP", "TIFF")) as image,
    ):
        turned = "exif" in image.info and image.getexif().get(_ORIENTATION) in _ON_ITS_SIDE
        return int(image.width if turned else image.height)
