import struct
import subprocess
import sys
import zlib

import numpy as np
import pikepdf
import pypdfium2
import pytest
from imaging.typeset import Sheet
from PIL import Image

from ocrd_eval.errors import InputError
from ocrd_eval.imaging.containers import count_pages, extract_page, load_page
from ocrd_eval.imaging.load import image_size, load_gray


@pytest.fixture(scope="module")
def gray():
    return Sheet(301, 203).column(20, 20, 260, 4).image


def with_alpha(gray):
    """Black everywhere: only the opacity shows the text."""
    black = Image.new("L", gray.size)
    return Image.merge("RGBA", [black, black, black, gray.point(lambda level: 255 - level)])


def deep(gray, white, kind=np.uint16):
    return Image.fromarray((np.asarray(gray) * (white / 255)).astype(kind))


SAVED = {
    "16-bit.png": lambda gray: deep(gray, 65535),
    "16-bit.tif": lambda gray: deep(gray, 65535),
    "16-bit.jp2": lambda gray: deep(gray, 65535),
    "big-endian.tif": lambda gray: deep(gray, 65535, ">u2"),
    "12-bit.tif": lambda gray: deep(gray, 4095),
    "float.tif": lambda gray: deep(gray, 1, np.float32),
    "palette.png": lambda gray: gray.convert("P"),
    "palette.gif": lambda gray: gray.convert("P"),
    "cmyk.tif": lambda gray: gray.convert("CMYK"),
    "cmyk.jpg": lambda gray: gray.convert("CMYK"),
    "colour.jpg": lambda gray: gray.convert("RGB"),
    "colour.jp2": lambda gray: gray.convert("RGB"),
    "alpha.png": with_alpha,
    "gray-alpha.png": lambda gray: with_alpha(gray).convert("LA"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_mode_gives_the_same_gray(gray, tmp_path, name):
    SAVED[name](gray).save(tmp_path / name, quality=98)
    loaded = load_gray(tmp_path / name)
    assert loaded.dtype == np.uint8
    assert np.abs(loaded.astype(int) - np.asarray(gray)).max() <= (8 if name.endswith("jpg") else 1)


def test_a_fax_is_black_on_white(gray, tmp_path):
    gray.convert("1", dither=Image.Dither.NONE).save(tmp_path / "fax.tif", compression="group4")
    assert np.array_equal(load_gray(tmp_path / "fax.tif"), np.where(np.asarray(gray) > 127, 255, 0))


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg", "cut.tif", "cut.jp2"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_image_is_refused_by_name(gray, tmp_path, name, share):
    path = tmp_path / name
    gray.save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        load_gray(path)


def test_an_uncompressed_tiff_that_is_tagged_as_turned_is_upright(gray, tmp_path):
    gray.rotate(90, expand=True).save(tmp_path / "turned.tif", tiffinfo={274: 6})
    assert np.array_equal(load_gray(tmp_path / "turned.tif"), gray)


def test_a_missing_image_is_named(tmp_path):
    with pytest.raises(InputError, match="gone.png is missing"):
        load_gray(tmp_path / "gone.png")


def png_claiming(path, width, height):
    Image.new("L", (1, 1)).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    return path


def test_a_broadsheet_at_600_dpi_is_within_the_limit(tmp_path):
    assert image_size(png_claiming(tmp_path / "sheet.png", 14_200, 17_700)) == (14_200, 17_700)


@pytest.mark.parametrize("side", [25_000, 100_000])
def test_an_image_past_the_limit_is_refused_under_a_memory_cap(tmp_path, side):
    script = (
        "import resource, sys; from pathlib import Path; from ocrd_eval.imaging.load import load_gray;"
        "resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2); load_gray(Path(sys.argv[1]))"
    )
    path = png_claiming(tmp_path / "huge.png", side, side)
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "huge.png has more than 600,000,000 pixels" in done.stderr.splitlines()[-1]


def extracted(path, index):
    extract_page(path, index, path.with_name("page.png"))
    return load_gray(path.with_name("page.png"))


def test_the_pages_of_a_tiff_leave_out_its_thumbnails(gray, tmp_path):
    thumbnail, second = gray.resize((30, 20)), gray.rotate(90, expand=True)
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    gray.save(tmp_path / "book.tif", save_all=True, append_images=[thumbnail, second])
    assert count_pages(tmp_path / "book.tif") == 2
    assert np.array_equal(extracted(tmp_path / "book.tif", 1), second)


def test_a_tiff_is_walked_through_once_until_it_changes(gray, tmp_path, monkeypatch):
    path, walked = tmp_path / "book.tif", []
    getexif = Image.Image.getexif
    monkeypatch.setattr(Image.Image, "getexif", lambda image: walked.append(image.tell()) or getexif(image))
    for pages in (5, 6):
        gray.save(path, save_all=True, append_images=[gray] * (pages - 1))
        assert count_pages(path) == pages
        walked.clear()
        extracted(path, 1)
        assert pages - 1 not in walked


@pytest.mark.parametrize("dpi", [72, 233, 600])
def test_a_scan_in_a_pdf_keeps_its_own_pixels(gray, tmp_path, dpi):
    scan = gray.convert("1", dither=Image.Dither.NONE)
    gray.save(tmp_path / "book.pdf", save_all=True, append_images=[scan], resolution=dpi)
    assert count_pages(tmp_path / "book.pdf") == 2
    assert np.array_equal(extracted(tmp_path / "book.pdf", 1), scan.convert("L"))


def test_a_pdf_page_without_a_scan_gets_300_dpi_up_to_the_limit(tmp_path):
    pdf = pypdfium2.PdfDocument.new()
    pdf.new_page(144, 72)
    pdf.new_page(14_000, 14_000)
    pdf.save(tmp_path / "set.pdf")
    assert extracted(tmp_path / "set.pdf", 0).shape == (300, 600)
    with pytest.raises(InputError, match="set.pdf has more than"):
        extracted(tmp_path / "set.pdf", 1)


def test_a_broken_pdf_is_refused_by_name(tmp_path):
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4\n1 0 obj")
    with pytest.raises(InputError, match="cut.pdf cannot be read as a PDF"):
        count_pages(tmp_path / "cut.pdf")


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_tiff_that_is_cut_anywhere_loses_no_page_in_silence(gray, tmp_path, compression):
    small, path = gray.crop((20, 20, 36, 32)), tmp_path / "cut.tif"
    small.save(path, save_all=True, append_images=[small] * 2, compression=compression)
    whole = path.read_bytes()
    for size in range(8, len(whole), 7):
        path.write_bytes(whole[:size])
        try:
            pages = [load_page(path, index)[0] for index in range(count_pages(path))]
        except InputError as error:
            assert "cut.tif" in str(error)
        else:
            assert np.array_equal(pages, [np.asarray(small)] * 3), size


@pytest.mark.parametrize("name", ["book.pdf", "book.tif"])
def test_an_extracted_page_carries_its_resolution(gray, tmp_path, name):
    gray.save(tmp_path / name, dpi=(400, 400))
    extracted(tmp_path / name, 0)
    assert Image.open(tmp_path / "page.png").info["dpi"] == pytest.approx((400, 400), abs=0.1)


@pytest.mark.parametrize("kind", ["/Mask", "/SMask"])
def test_mixed_raster_content_is_rendered_at_the_resolution_of_its_mask(gray, tmp_path, kind):
    letters, pdf = gray.convert("1", dither=Image.Dither.NONE), pikepdf.new()
    image = {"Subtype": pikepdf.Name.Image, "ColorSpace": pikepdf.Name.DeviceGray}
    how = {"Subtype": pikepdf.Name.Image, "ImageMask": True} if kind == "/Mask" else image | {"Decode": [1, 0]}
    black = pdf.make_stream(bytes(30 * 20), Width=30, Height=20, BitsPerComponent=8, **image)
    black[kind] = pdf.make_stream(letters.tobytes(), Width=301, Height=203, BitsPerComponent=1, **how)
    page = pdf.add_blank_page(page_size=(75.25, 50.75))
    page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(I=black))
    page.Contents = pdf.make_stream(b"75.25 0 0 50.75 0 0 cm /I Do")
    pdf.save(tmp_path / "mixed.pdf")
    assert np.array_equal(extracted(tmp_path / "mixed.pdf", 0) > 127, letters)
