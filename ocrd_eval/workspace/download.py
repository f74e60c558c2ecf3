"""Fetching the files that a METS gives by URL."""

from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import writing
from ocrd_eval.workspace.mets import MetsFile

RETRIES = 3
TIMEOUT_SECONDS = 30
MAX_BYTES = 4 * 2**30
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
        _download(file.url, target)
    return target


def _download(url: str, target: Path) -> None:
    import requests
    from ocrd_utils import config
    from requests.adapters import HTTPAdapter, Retry

    if not config.OCRD_DOWNLOAD_INPUT:
        raise InputError(f"{url} is not in the workspace, and OCRD_DOWNLOAD_INPUT forbids fetching it")
    retries = config.OCRD_DOWNLOAD_RETRIES if config.is_set("OCRD_DOWNLOAD_RETRIES") else RETRIES
    timeout = config.OCRD_DOWNLOAD_TIMEOUT if config.is_set("OCRD_DOWNLOAD_TIMEOUT") else TIMEOUT_SECONDS
    retry = Retry(total=retries, backoff_factor=0.5, status_forcelist=_TEMPORARY_FAULTS, raise_on_status=False)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            with session.get(url, timeout=timeout, stream=True) as response:
                if not response.ok:
                    raise InputError(f"{url} answered {response.status_code} {response.reason}")
                if response.headers.get("Content-Type", "").startswith("text/html"):
                    raise InputError(f"{url} answered with a web page, not with the file")
                with writing(target) as stream:
                    for chunk in response.iter_content(2**20):
                        stream.write(chunk)
                        if stream.tell() > MAX_BYTES:
                            raise InputError(f"{url} is larger than the limit of {MAX_BYTES >> 30} GB")
        except requests.RequestException as error:
            raise InputError(f"{url} could not be downloaded: {error}") from error
