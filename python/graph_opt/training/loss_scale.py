"""The state of float16's loss scaling."""

from collections.abc import Mapping

import torch


class LossScale:
    """The two operands of graph.update_loss_scale. They begin as GradScaler's do."""

    def __init__(self) -> None:
        self.scale = torch.tensor(2.0**16, dtype=torch.float32, device="cpu")
        self.streak = torch.tensor(0, dtype=torch.int32, device="cpu")

    def move_to(self, device: torch.device) -> None:
        if self.scale.device != device:
            self.scale, self.streak = self.scale.to(device), self.streak.to(device)

    def _tensors(self) -> dict[str, torch.Tensor]:
        return {"loss_scale": self.scale, "loss_scale_streak": self.streak}

    def state_dict(self) -> dict[str, torch.Tensor]:
        return {key: tensor.clone() for key, tensor in self._tensors().items()}

    def load_state_dict(self, state: Mapping[str, object]) -> None:
        """The state of a step that did not scale its loss leaves this as it is."""
        for key, tensor in self._tensors().items():
            tensor.copy_(torch.as_tensor(state.get(key, tensor)).reshape(()))
