"""The NVIDIA cards in this machine, found without the seconds that importing torch takes."""

import importlib.util
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_QUERY = ["--query-gpu=uuid,memory.free,memory.total,name", "--format=csv,noheader,nounits"]
_GB_IN_A_MIB = 2**20 / 1e9


@dataclass(frozen=True)
class Card:
    """`index` is the N of `--device cuda:N`."""

    index: int
    name: str
    free_gb: float
    total_gb: float


def list_cards() -> list[Card]:
    """The cards that CUDA_VISIBLE_DEVICES leaves visible, in its order."""
    cards = []
    for index, (_, free, total, name) in enumerate(_visible(_query())):
        with suppress(ValueError):  # A card that shares the system's memory reports "[N/A]".
            cards.append(Card(index, name, float(free) * _GB_IN_A_MIB, float(total) * _GB_IN_A_MIB))
    return cards


@cache
def runs_on_gpu(device: str | None) -> bool:
    """Whether `pick_device` gives a GPU. It is asked only if it may."""
    build = torch_build()
    if device in (None, "auto") and not (build.get("hip") or build.get("xpu") or list_cards()):
        return False
    from chaptr.models.devices import pick_device

    return pick_device(device).type != "cpu"


def torch_advice() -> str | None:
    """What to run if there is a card that the installed torch was built without."""
    build = torch_build()
    if build.get("cuda") or not list_cards():
        return None
    python = f'"{sys.executable}"' if os.name == "nt" else shlex.quote(sys.executable)
    release = str(build["__version__"]).partition("+")[0]
    # uv picks the CUDA build that suits the driver; pip would need to be told where it is.
    uv = "uv" if shutil.which("uv") else f"{python} -m pip install uv && {python} -m uv"
    return (
        f"{uv} pip install --python {python} --reinstall-package torch --torch-backend auto "
        f"torch=={release}"
    )


def torch_build() -> dict[str, object]:
    """The names in `torch.version`."""
    spec = importlib.util.find_spec("torch")
    assert spec and spec.origin
    return runpy.run_path(str(Path(spec.origin).with_name("version.py")))


def _query() -> list[list[str]]:
    program = shutil.which("nvidia-smi")
    if not program:
        return []
    try:
        table = subprocess.check_output(
            [program, *_QUERY], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=15
        )
    except (OSError, subprocess.SubprocessError):  # The driver is missing or out of order.
        return []
    rows = [line.split(", ", 3) for line in table.decode(errors="replace").splitlines()]
    return [row for row in rows if len(row) == 4]


def _visible(rows: list[list[str]]) -> list[list[str]]:
    setting = os.environ.get("CUDA_VISIBLE_DEVICES")
    if setting is None:
        return rows
    visible = []
    for name in map(str.strip, setting.split(",")):
        named = [
            r for i, r in enumerate(rows) if name == str(i) or (name and r[0].startswith(name))
        ]
        if len(named) != 1:  # CUDA stops reading at the first name that it cannot use.
            break
        visible += named
    return visible
