"""Keeps the hyperparameters where a program reads them."""

from collections.abc import Sequence

import torch

from graph_opt.training.rules import MOST_HYPERPARAMETERS

# A GPU program copies an argument that is not aligned to 16 bytes.
_WIDTH = MOST_HYPERPARAMETERS + MOST_HYPERPARAMETERS % 2


class Hyperparameters:
    """Rows of f64 on a device. They stay in place, so that a run can be replayed."""

    def __init__(self, rows: int, device: torch.device) -> None:
        self.device = device
        self._table = torch.zeros(rows, _WIDTH, dtype=torch.float64, device=device)
        self._numbers: list[list[float]] = []
        # For the operand `is_first`.
        self.no, self.yes = (torch.tensor(x, device=device) for x in (False, True))

    def store(
        self, rows: Sequence[Sequence[float | torch.Tensor]]
    ) -> list[torch.Tensor]:
        """Never waits for a GPU."""
        numbers = [[0.0] * _WIDTH for _ in rows]
        on_device = []
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                if not isinstance(value, torch.Tensor):
                    numbers[i][j] = float(value)
                elif value.is_cpu:
                    numbers[i][j] = value.item()
                else:
                    on_device.append((i, j, value))
        if numbers != self._numbers:
            source = torch.tensor(
                numbers,
                dtype=torch.float64,
                device="cpu",
                pin_memory=self._table.is_cuda,
            )
            self._table.copy_(source, non_blocking=True)
            self._numbers = numbers
        for i, j, value in on_device:
            self._table[i, j].copy_(value.detach().reshape(()))
        return [self._table[i, : len(row)] for i, row in enumerate(rows)]
