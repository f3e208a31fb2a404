"""The files that hold a safetensors checkpoint's weights."""

import json
from pathlib import Path

INDEX = "model.safetensors.index.json"


def shards(folder: Path) -> list[Path]:
    """Those that it should have, whether or not they are there."""
    if not (folder / INDEX).exists():
        return [folder / "model.safetensors"]
    names = json.loads((folder / INDEX).read_bytes())["weight_map"].values()
    return [folder / name for name in sorted(set(names))]


def write_index(folder: Path, places: dict[str, str]) -> None:
    """`places` has the shard's name for each tensor's."""
    (folder / INDEX).write_text(json.dumps({"metadata": {}, "weight_map": places}))
