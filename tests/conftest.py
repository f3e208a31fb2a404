import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from chaptr.core.cache import models_folder

# Two workers share the cores already, and threads that spin for each other would stall both.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A run in the background ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED = Path(__file__).resolve().parents[2] / "shared"
# Converted weights are slow to make and hold no user data, so all tests share them.
MODELS = models_folder()

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def isolated_session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CHAPTR_")]:
            patch.delenv(name)
        patch.setenv("CHAPTR_MODELS_DIR", str(MODELS))
        patch.setenv("CHAPTR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CHAPTR_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def isolated_test(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("CHAPTR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("CHAPTR_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference material is not beside the checkout")
    return SHARED
