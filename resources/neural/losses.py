"""Pixel, perceptual and adversarial losses.

The discriminator follows Projected GAN (Sauer et al. 2021): small heads on frozen ResNet-18
features, which the perceptual loss shares, and one head on the pixels.
"""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval
from torch.nn.utils.parametrizations import spectral_norm

FEATURE_MODEL = "resnet18.a1_in1k"
HEAD_WIDTH = 64


class FeatureExtractor(nn.Module):
    """The first `stage_count` stages of a frozen ResNet-18, with batch normalisation folded."""

    def __init__(self, stage_count: int) -> None:
        super().__init__()
        self.resnet = timm.create_model(
            FEATURE_MODEL,
            pretrained=True,
            features_only=True,
            out_indices=range(1, stage_count + 1),
        ).eval()
        for module in list(self.resnet.modules()):
            for convolution, norm in (("conv1", "bn1"), ("conv2", "bn2"), ("0", "1")):
                if isinstance(getattr(module, norm, None), nn.BatchNorm2d):
                    layers = getattr(module, convolution), getattr(module, norm)
                    setattr(module, convolution, fuse_conv_bn_eval(*layers))
                    setattr(module, norm, nn.Identity())
        self.requires_grad_(False)

    def forward(self, photos: Tensor) -> list[Tensor]:
        """Return the standardised `photos`, then each stage's features at unit RMS per pixel."""
        pixels = ((photos - 0.45) / 0.225).contiguous(memory_format=torch.channels_last)
        stages = self.resnet(pixels)
        return [pixels, *(x * (x.square().mean(1, keepdim=True) + 1e-3).rsqrt() for x in stages)]


class Discriminator(nn.Module):
    def __init__(self, stage_count: int) -> None:
        super().__init__()
        pixel_head = _make_head((3, 24, 4, 2), (24, 48, 4, 2), (48, HEAD_WIDTH, 4, 2))
        feature_heads = [
            _make_head((64, 48, 2, 2), (48, HEAD_WIDTH, 4, 2)),
            _make_head((128, HEAD_WIDTH, 1, 1), (HEAD_WIDTH, 2 * HEAD_WIDTH, 4, 2)),
            _make_head((256, 2 * HEAD_WIDTH, 1, 1), (2 * HEAD_WIDTH, 2 * HEAD_WIDTH, 3, 1)),
        ]
        self.heads = nn.ModuleList([pixel_head, *feature_heads[:stage_count]])

    def forward(self, features: list[Tensor]) -> list[Tensor]:
        """Return a map of logits for each output of `FeatureExtractor`."""
        return [head(level) for head, level in zip(self.heads, features, strict=True)]


def compute_perceptual_loss(fake: list[Tensor], real: list[Tensor]) -> Tensor:
    pairs = zip(fake[1:], real[1:], strict=True)
    return torch.stack([functional.mse_loss(*pair) for pair in pairs]).mean()


def compute_adversarial_loss(logits: list[Tensor], *, is_real: bool) -> Tensor:
    """Return the logistic loss of classifying `logits` as real or as fake, averaged over heads."""
    sign = -1 if is_real else 1
    return torch.stack([functional.softplus(sign * head).mean() for head in logits]).mean()


def compute_pixel_loss(fake: Tensor, real: Tensor) -> Tensor:
    """Return the L1 distance of the images and of their gradients, plus any checkerboard."""
    error = fake - real
    gradient_loss = error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
    # Texture averages out over a block of pixels of one phase, and a pixel shuffle's grid does not.
    phases = functional.avg_pool2d(functional.pixel_unshuffle(error, 2), 4).unflatten(1, (-1, 4))
    checkerboard_loss = (phases - phases.mean(2, keepdim=True)).abs().mean()
    return error.abs().mean() + gradient_loss + 4 * checkerboard_loss


def _make_head(*layers: tuple[int, int, int, int]) -> nn.Sequential:
    """Each layer is (input channels, output channels, kernel size, stride)."""
    head = nn.Sequential()
    for input_count, output_count, size, stride in layers:
        convolution = nn.Conv2d(input_count, output_count, size, stride, (size - stride + 1) // 2)
        head.extend([spectral_norm(convolution), nn.LeakyReLU(0.2, inplace=True)])
    return head.append(nn.Conv2d(layers[-1][1], 1, 1))
