import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ASSETS = Path(__file__).parent / "assets"
SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Commands come from this environment, and nothing is cached in the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each command would compile all that it imports
        yield


@pytest.fixture(scope="session")
def assets():
    return ASSETS


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data in ../shared")
    return SHARED


@pytest.fixture
def book(shared, tmp_path):
    """Unpacks the public book whose name starts so, and gives its folder."""

    def unpack(name):
        [archive] = (shared / "data" / "books").glob(f"{name}*.tar.xz")
        shutil.unpack_archive(archive, tmp_path)
        return tmp_path / archive.name.removesuffix(".tar.xz")

    return unpack


@pytest.fixture(scope="session")
def call():
    """Runs an installed command. It must end as `ok` says, and never with a traceback."""

    def run(*arguments, ok=True, env=None, **options):
        environment = os.environ | (env or {})
        done = subprocess.run([*map(str, arguments)], capture_output=True, text=True, env=environment, **options)
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def sample(tmp_path):
    """A copy of the made-up workspace."""
    return shutil.copytree(ASSETS / "book", tmp_path / "book")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags = ["--disable-gpu", "--no-first-run", *offline]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
