"""Contact sheets of a network in training."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.utils import save_image

from resources.neural.objectives import Batch, sample_noise_input

BACKDROP_LEVEL = 0.76


@torch.no_grad()
def save_contact_sheet(
    path: Path, batch: Batch, generator: nn.Module, upscaler: nn.Module | None = None
) -> None:
    """Write three rows: the drawings of `batch`, the networks' photos, and the true photos."""
    foreground, logits = generator(batch.ink, sample_noise_input(batch.ink), batch.conditions)
    result = _composite(foreground, logits[:, :1].sigmoid())
    if upscaler:
        result = upscaler(result, torch.randn_like(batch.ink))
    truth = _composite(batch.photo / 255, batch.masks[:, :1] / 255)
    rows = [
        functional.interpolate(row, result.shape[2:], mode="bilinear", antialias=True)
        for row in (1 - batch.ink.expand_as(foreground), result, truth)
    ]
    save_image(torch.cat(rows), path, nrow=len(result), padding=0)


def _composite(foreground: Tensor, alpha: Tensor) -> Tensor:
    return BACKDROP_LEVEL + alpha * (foreground - BACKDROP_LEVEL)
