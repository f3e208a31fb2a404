"""Everything that resuming a run needs, in one file that holds no pickle."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from chaptr.core.errors import InputError
from chaptr.core.files import replacing


@dataclass(frozen=True)
class Checkpoint:
    """`stamp` stands for the run's data and settings, so that no other run continues it."""

    path: Path
    stamp: str
    optimizer: torch.optim.Optimizer

    @property
    def weights(self) -> list[torch.Tensor]:
        return [weight for group in self.optimizer.param_groups for weight in group["params"]]

    def save(self, step: int) -> None:
        tensors = {f"{index}.weight": weight.detach() for index, weight in enumerate(self.weights)}
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{index}.{name}": moment for name, moment in moments.items()}
        with replacing(self.path, large=True) as temporary:
            save_file(tensors, temporary, {"stamp": self.stamp, "step": str(step)})

    def restore(self) -> int:
        """The number of steps already done."""
        if not self.path.exists():
            return 0
        step, state = self._read()
        with torch.no_grad():
            for index, weight in enumerate(self.weights):
                weight.copy_(state[index].pop("weight"))
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        return step

    def _read(self) -> tuple[int, dict[int, dict[str, torch.Tensor]]]:
        state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
                if metadata.get("stamp") != self.stamp:
                    raise InputError(
                        f"{self.path.parent} holds a run with other data or settings; "
                        "repeat that run's command to continue it, or name another -o."
                    )
                for key in file.keys():  # noqa: SIM118
                    index, name = key.split(".")
                    state[int(index)][name] = file.get_tensor(key).clone()
        except SafetensorError:
            raise InputError(f"{self.path} is damaged; delete it to start again.") from None
        return int(metadata["step"]), dict(state)
