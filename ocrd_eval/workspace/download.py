"""Fetching the files that a METS gives by URL."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.errors import InputError
from ocrd_eval.files import writing
from ocrd_eval.formats import xml
from ocrd_eval.workspace.mets import MetsFile
from ocrd_eval.workspace.ownership import set_aside

if TYPE_CHECKING:
    from requests import Response

RETRIES = 3
PAUSE_SECONDS = 0.5  # before a retry, and doubled each time, so that a busy server can recover
TIMEOUT_SECONDS = 30  # of silence
MAX_BYTES = 4 * 2**30  # the most that a TIFF holds; an endless answer must not fill the disk
_TEMPORARY_FAULTS = (408, 425, 429, 500, 502, 503, 504)


def local_path(file: MetsFile) -> Path:
    """The file on this machine, downloaded into the workspace if need be."""
    path = file.path
    if path.exists():
        return path
    if not file.url:
        raise InputError(f"{path} is listed in the METS but does not exist")
    # A name from the METS is no safe place to write to unless it stays inside the workspace.
    inside = path.resolve().is_relative_to(file.folder.resolve())
    target = path if inside else file.folder / file.default_filename
    if not target.exists():
        _download(file, target)
    return target


def check_whole(path: Path, mimetype: str) -> None:
    """Raises InputError if an image or an XML file does not decode."""
    if mimetype.startswith("image/"):
        from ocrd_eval.imaging.load import load_gray

        load_gray(path)
    elif mimetype.endswith("xml"):
        xml.parse(path)


def discard_if_damaged(file: MetsFile) -> bool:
    """For a download that was kept without a check, as other programs and our first release do."""
    if not file.url or not file.path.is_file() or not file.path.resolve().is_relative_to(file.folder.resolve()):
        return False
    try:
        check_whole(file.path, file.mimetype)
    except InputError:
        set_aside(file.folder, file.path)
        return True
    return False


def _download(file: MetsFile, target: Path) -> None:
    import requests
    from ocrd_utils import config
    from requests.adapters import HTTPAdapter, Retry

    if not config.OCRD_DOWNLOAD_INPUT:
        raise InputError(f"{file.url} is not in the workspace, and OCRD_DOWNLOAD_INPUT forbids fetching it")
    retries = config.OCRD_DOWNLOAD_RETRIES if config.is_set("OCRD_DOWNLOAD_RETRIES") else RETRIES
    timeout = config.OCRD_DOWNLOAD_TIMEOUT if config.is_set("OCRD_DOWNLOAD_TIMEOUT") else TIMEOUT_SECONDS
    retry = Retry(
        total=retries, backoff_factor=PAUSE_SECONDS, status_forcelist=_TEMPORARY_FAULTS, raise_on_status=False
    )
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        for failures in range(retries + 1):  # the adapter's retries end where the body begins
            try:
                with session.get(file.url, timeout=timeout, stream=True) as response:
                    _save(response, file, target)
                return
            except _BrokeOff as error:
                if failures == retries:
                    raise InputError(f"{file.url} could not be downloaded: {error}") from error
                time.sleep(PAUSE_SECONDS * 2**failures)
            except requests.RequestException as error:
                raise InputError(f"{file.url} could not be downloaded: {error}") from error


class _BrokeOff(Exception):
    pass


def _save(response: Response, file: MetsFile, target: Path) -> None:
    from requests import RequestException

    if not response.ok:
        raise InputError(f"{file.url} answered {response.status_code} {response.reason}")
    if response.headers.get("Content-Type", "").startswith("text/html") and "html" not in file.mimetype:
        raise InputError(f"{file.url} answered with a web page, not with the file")
    with writing(target) as stream:
        try:
            for chunk in response.iter_content(2**20):
                stream.write(chunk)
                if stream.tell() > MAX_BYTES:
                    raise InputError(f"{file.url} is larger than the limit of {MAX_BYTES >> 30} GB")
        except RequestException as error:
            raise _BrokeOff(f"the answer broke off ({error})") from error
        stream.flush()
        try:
            check_whole(Path(stream.name), file.mimetype)
        except InputError as error:
            if {"content-length", "transfer-encoding"}.isdisjoint(map(str.lower, response.headers)):
                raise _BrokeOff("the answer broke off, or does not decode") from error  # no length tells which
            raise InputError(str(error).replace(stream.name, file.url)) from error
