"""A scan as a PDF or a browser takes it. Compressed data is copied wherever the format allows that."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, JpegImagePlugin
from PIL import TiffImagePlugin as Tiff

from ocrd_eval.imaging.containers import POINTS_PER_INCH, page_frame
from ocrd_eval.imaging.load import MAX_PIXELS, exif_turn, opened, to_gray, too_large

JPEG_QUALITY = 85  # for scans that were stored without loss; no artefacts show in print at this setting
USUAL_DPI = 300

_LEAST_DPI = 100  # cameras and screens write 72 or 96, which says nothing of the paper
_LONGEST_PLAUSIBLE = 17  # inches, of a page that claims such a resolution
_MOST_BITONAL_BYTES = 0.15  # for each pixel; a larger PNG has shades, and need not be decoded to find that out
_COLOURS = {"1": 1, "L": 1, "I;16": 1, "RGB": 3, "CMYK": 4}
_JPEG_END = b"\xff\xd9"
_BASELINE_FRAME, _RESTART_INTERVAL, _SCAN = 0xC0, 0xDD, 0xDA  # JPEG's markers
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class EncodedImage(NamedTuple):
    data: bytes
    filter: str  # PDF's name for its compression
    size: tuple[int, int]
    colours: int
    bits: int = 8
    parameters: Mapping[str, int] = {}
    inverted: bool = False
    icc_profile: bytes = b""


class EncodedScan(NamedTuple):
    image: EncodedImage
    inches: tuple[float, float]
    turn: int  # degrees clockwise that its EXIF data asks for


def read_scan(path: Path, frame: int = 0) -> EncodedScan:
    with opened(path, frame) as image:
        dpi, profile = _resolution(image), image.info.get("icc_profile") or b""
        encoded = _copied(image, path) or _compressed(image)
    if profile[16:20] == {1: b"GRAY", 3: b"RGB ", 4: b"CMYK"}[encoded.colours] and encoded.bits > 1:
        encoded = encoded._replace(icc_profile=profile)
    return EncodedScan(encoded, (encoded.size[0] / dpi[0], encoded.size[1] / dpi[1]), exif_turn(path))


def viewer_jpeg(path: Path, page_size: tuple[int, int]) -> bytes:
    """It lies as the page's coordinates expect, whatever a browser would make of its EXIF data."""
    turn = exif_turn(path)
    with opened(path) as image:
        copied = None if turn else _copied(image, path)
        if copied and copied.filter == "DCTDecode" and copied.colours < 4:
            return copied.data
        pixels = _eight_bits(image)
        if drawn_on_turned(page_size, image.size, turn):
            pixels = pixels.rotate(-turn, expand=True)
        return _saved(pixels, "JPEG", quality=JPEG_QUALITY, exif=b"")


def container_jpeg(path: Path, index: int, width: int) -> bytes:
    """A page of a TIFF, or one of a PDF at this width in pixels, if that is known."""
    if path.suffix.lower() != ".pdf":
        with opened(path, page_frame(path, index)) as image:
            return _saved(_eight_bits(image), "JPEG", quality=JPEG_QUALITY, exif=b"")
    import pypdfium2

    with closing(pypdfium2.PdfDocument(path)) as pdf:
        page = pdf[index]
        scale = (width - 0.01) / page.get_width() if width else USUAL_DPI / POINTS_PER_INCH  # PDFium rounds up
        if page.get_width() * page.get_height() * scale**2 > MAX_PIXELS:
            raise too_large(path)
        return _saved(page.render(scale).to_pil().convert("RGB"), "JPEG", quality=JPEG_QUALITY)


def drawn_on_turned(page_size: tuple[int, int], image_size: tuple[int, int], turn: int) -> bool:
    """Editors that obey EXIF draw on the turned image, and show that by the page's size."""
    return bool(turn % 180 and page_size[0]) and (page_size[0] > page_size[1]) != (image_size[0] > image_size[1])


def _resolution(image: Image.Image) -> tuple[float, float]:
    across, down = map(float, image.info.get("dpi") or (0, 0))
    least = min(across, down)
    plausible = least >= _LEAST_DPI or (least > 1 and max(image.size) / least <= _LONGEST_PLAUSIBLE)
    return (across, down) if plausible and max(across, down) <= 4 * least else (USUAL_DPI, USUAL_DPI)


def _copied(image: Any, path: Path) -> EncodedImage | None:
    colours = _COLOURS.get(image.mode, 0)
    if image.format in ("JPEG", "MPO", "JPEG2000") and colours:
        data, name = path.read_bytes(), "JPXDecode" if image.format == "JPEG2000" else "DCTDecode"
        if not data.endswith(_JPEG_END):
            image.load()  # which fails if the file is cut off
        return EncodedImage(data, name, image.size, colours, inverted=colours == 4 and "adobe" in image.info)
    if image.format == "PNG" and image.mode != "1" and path.stat().st_size < _MOST_BITONAL_BYTES * _pixels(image):
        return None if _is_bitonal(image) else _from_png(path.read_bytes())
    if image.format != "TIFF" or Tiff.STRIPOFFSETS not in image.tag_v2 or image.getexif().get(0x0112, 1) != 1:
        return None
    if image.info["compression"] == "group4" and len(image.tag_v2[Tiff.STRIPOFFSETS]) == 1:
        return _from_fax(image)
    if image.info["compression"] == "jpeg" and image.mode in ("L", "RGB") and (joined := _joined_strips(image)):
        white_is_zero = image.tag_v2.get(Tiff.PHOTOMETRIC_INTERPRETATION) == 0
        return EncodedImage(joined, "DCTDecode", image.size, colours, inverted=white_is_zero)
    return None


def _compressed(image: Any) -> EncodedImage:
    if image.format == "TIFF" and image.info["compression"] == "jpeg" and image.mode in ("L", "RGB"):
        # With the same tables, a second compression changes next to nothing.
        first = Image.open(BytesIO(_with_tables(image, next(_strips(image)))))
        same = {"qtables": first.quantization, "subsampling": JpegImagePlugin.get_sampling(first)}  # type: ignore
        data = _saved(image, "JPEG", keep_rgb=_holds_rgb(image) and same["subsampling"] == 0, optimize=True, **same)
        return EncodedImage(data, "DCTDecode", image.size, _COLOURS[image.mode])
    stored = sum(image.tag_v2.get(Tiff.STRIPBYTECOUNTS, ())) if image.format == "TIFF" else _file_size(image)
    pixels = image if image.mode == "1" else _eight_bits(image)
    if _is_bitonal(pixels):
        pixels = pixels.convert("1", dither=Image.Dither.NONE)
        plain = Image.frombytes("1", pixels.size, pixels.tobytes())  # without the source's tags
        encoded = _from_fax(Image.open(BytesIO(_saved(plain, "TIFF", compression="group4", strip_size=2**31))))
    else:
        data = _saved(pixels, "JPEG", quality=JPEG_QUALITY, exif=b"", icc_profile=None)
        encoded = EncodedImage(data, "DCTDecode", pixels.size, _COLOURS[pixels.mode])
    # Halftones swell in the fax code, and clean type in JPEG.
    lossless = _from_png(_saved(pixels, "PNG")) if 0 < stored < len(encoded.data) else None
    return lossless if lossless and len(lossless.data) < len(encoded.data) else encoded


def _eight_bits(image: Image.Image) -> Image.Image:
    if image.mode in ("L", "RGB") and not image.has_transparency_data:
        return image
    if image.mode.startswith(("1", "I", "F", "L")):
        return Image.fromarray(to_gray(image))
    coloured = image.convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), coloured).convert("RGB")


def _is_bitonal(image: Image.Image) -> bool:
    shades = [(0, 0)] if image.mode == "1" else image.getcolors(2) if image.mode in ("L", "RGB") else None
    return bool(shades) and {shade for _, shade in shades or ()} <= {0, 255, (0, 0, 0), (255, 255, 255)}


def _pixels(image: Image.Image) -> int:
    return image.width * image.height


def _file_size(image: Any) -> int:
    return image.fp.seek(0, 2) if image.fp else 1


def _saved(image: Image.Image, kind: str, **settings: Any) -> bytes:
    image.save(buffer := BytesIO(), kind, **settings)
    return buffer.getvalue()


def _from_png(content: bytes) -> EncodedImage | None:
    """PDF knows PNG's compression, though neither its transparency nor its interlacing."""
    chunks: dict[bytes, list[bytes]] = {}
    position = 8
    while position + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, position)
        chunks.setdefault(kind, []).append(content[position + 8 : position + 8 + length])
        position += length + 12
    width, height, bits, colour_type, _, _, interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"][0])
    if colour_type not in (0, 2) or bits > 8 or interlaced or b"tRNS" in chunks or b"IEND" not in chunks:
        return None
    colours = colour_type + 1
    parameters = {"Predictor": 15, "Colors": colours, "BitsPerComponent": bits, "Columns": width}
    return EncodedImage(b"".join(chunks[b"IDAT"]), "FlateDecode", (width, height), colours, bits, parameters)


def _from_fax(tiff: Any) -> EncodedImage:
    [data] = _strips(tiff)
    if tiff.tag_v2.get(Tiff.FILLORDER) == 2:
        data = data.translate(_REVERSED_BITS)
    parameters = {"K": -1, "Columns": tiff.width, "Rows": tiff.height}
    black_is_zero = tiff.tag_v2.get(Tiff.PHOTOMETRIC_INTERPRETATION) == 1
    return EncodedImage(data, "CCITTFaxDecode", tiff.size, 1, 1, parameters, black_is_zero)


def _strips(tiff: Any) -> Iterator[bytes]:
    """Or tiles, if it has those."""
    tags = tiff.tag_v2
    offsets = tags.get(Tiff.STRIPOFFSETS) or tags[Tiff.TILEOFFSETS]
    for offset, length in zip(offsets, tags.get(Tiff.STRIPBYTECOUNTS) or tags[Tiff.TILEBYTECOUNTS], strict=True):
        tiff.fp.seek(offset)
        if len(strip := tiff.fp.read(length)) < length:
            raise EOFError("it is cut off")
        yield strip


def _with_tables(tiff: Any, strip: bytes) -> bytes:
    return tiff.tag_v2.get(Tiff.JPEGTABLES, strip[:4])[:-2] + strip[2:]


def _holds_rgb(tiff: Any) -> bool:
    return tiff.tag_v2.get(Tiff.PHOTOMETRIC_INTERPRETATION) == 2


def _joined_strips(tiff: Any) -> bytes | None:
    """The strips of a TIFF are small JPEGs. With restart markers between them they are one, and nothing is lost."""
    strips = [_split_jpeg(_with_tables(tiff, strip)) for strip in _strips(tiff)]
    segments = strips[0][0]
    frame = next((body for marker, body in segments if marker == _BASELINE_FRAME), b"")
    if not frame or frame[5] != _COLOURS[tiff.mode] or frame[3:5] != struct.pack(">H", tiff.width % 2**16):
        return None
    across, down = (8, 8) if frame[5] == 1 else (8 * (frame[7] >> 4), 8 * (frame[7] & 15))
    rows = tiff.tag_v2.get(Tiff.ROWSPERSTRIP, tiff.height)
    blocks = -(-tiff.width // across) * (rows // down)
    if len(strips) > 1:
        alike = all(own == segments for own, _ in strips) and _RESTART_INTERVAL not in dict(segments)
        if not alike or rows % down or max(blocks, tiff.height) >= 2**16:
            return None
        segments = [*segments[:-1], (_RESTART_INTERVAL, struct.pack(">H", blocks)), segments[-1]]
    whole = frame[:1] + struct.pack(">H", tiff.height) + frame[3:]
    adobe = (0xEE, b"Adobe\0\x64\0\0\0\0" + bytes([frame[5] == 3 and not _holds_rgb(tiff)]))  # names the colour space
    segments = [adobe, *((marker, whole if marker == _BASELINE_FRAME else body) for marker, body in segments)]
    head = b"".join(struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body for marker, body in segments)
    scans = (scan + bytes([0xFF, 0xD0 + place % 8]) for place, (_, scan) in enumerate(strips))
    return b"\xff\xd8" + head + b"".join(scans)[:-2] + _JPEG_END


def _split_jpeg(content: bytes) -> tuple[list[tuple[int, bytes]], bytes]:
    """Its header's segments, less the height and the applications' notes, and its compressed pixels."""
    segments, position, marker = [], 2, 0
    while marker != _SCAN:
        if position + 4 > len(content):
            raise EOFError("a strip is damaged")
        marker, length = struct.unpack_from(">xBH", content, position)
        body, position = content[position + 4 : position + 2 + length], position + 2 + length
        if marker < 0xE0:
            segments.append((marker, body[:1] + b"\0\0" + body[3:] if marker == _BASELINE_FRAME else body))
    return segments, content[position : content.rindex(_JPEG_END)]
