"""The generator and the upscaler. Neither normalises over the image, so edits stay local."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from sketchstudio.imaging.face import HEIGHT, WIDTH
from sketchstudio.synthesis.methods.neural.conditions import (
    COLOUR_MEAN,
    COLOUR_SCALE,
    CONDITION_SIZE,
    PALETTE_SIZE,
)

TOKEN_SIZE = 16  # pixels
PADDED_HEIGHT, PADDED_WIDTH = 256, 208
PADDING = (0, PADDED_WIDTH - WIDTH, 0, PADDED_HEIGHT - HEIGHT)
EMBEDDING_SIZE = 128
MASK_COUNT = 2  # the person and the hair


def activate(features: Tensor) -> Tensor:
    return functional.leaky_relu(features, 0.1, inplace=True)


def make_convolution(
    input_count: int, output_count: int, size: int = 3, stride: int = 1, gain: float = 1.4
) -> nn.Conv2d:
    """Return a convolution that divides the image size by `stride` and scales by `gain`."""
    layer = nn.Conv2d(input_count, output_count, size, stride, (size - stride + 1) // 2)
    nn.init.normal_(layer.weight, std=gain / (input_count * size * size) ** 0.5)
    layer.bias = nn.Parameter(torch.zeros(output_count))
    return layer


def make_subpixel_head(input_count: int, output_count: int, size: int) -> nn.Conv2d:
    """Return the convolution before a 2x pixel shuffle, initialised without a checkerboard."""
    layer = make_convolution(input_count, 4 * output_count, size, gain=0.1)
    layer.weight = nn.Parameter(layer.weight[::4].repeat_interleave(4, 0).detach())
    return layer


def upsample(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class Crop(NamedTuple):
    """One window per sample, in pixels. All values are multiples of 8."""

    corners: Sequence[tuple[int, int]]  # (top, left)
    height: int
    width: int

    def apply(self, images: Tensor, stride: int = 1) -> Tensor:
        """Cut the windows from (batch, channels, rows, columns) at 1 / `stride` of full size."""
        height, width = self.height // stride, self.width // stride
        windows = [
            image[top // stride :][:height, left // stride : left // stride + width]
            for image, (top, left) in zip(images.permute(0, 2, 3, 1), self.corners, strict=True)
        ]
        return torch.stack(windows).permute(0, 3, 1, 2)


class EncoderBlock(nn.Module):
    def __init__(self, input_count: int, output_count: int) -> None:
        super().__init__()
        self.downsample = make_convolution(input_count, output_count, 3, 2)
        self.residual = make_convolution(output_count, output_count, gain=0.5)

    def forward(self, features: Tensor) -> Tensor:
        features = activate(self.downsample(features))
        return features + activate(self.residual(features))


class AttentionBlock(nn.Module):
    HEAD_COUNT = 4

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        projected = self.project(self.attention_norm(tokens)).unflatten(2, (3, self.HEAD_COUNT, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.merge(attended.transpose(1, 2).flatten(2))
        return tokens + self.contract(functional.relu(self.expand(self.mlp_norm(tokens))))


def convolve_channels(features: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Apply the (outputs, inputs) matrix `weight` to every pixel of `features`."""
    return functional.conv2d(features, weight.reshape(*weight.shape[:2], 1, 1), bias)


class DecoderBlock(nn.Module):
    """Doubles the resolution, adds a skip connection, and applies a FiLM residual block.

    Every linear operation is a convolution, and nothing is concatenated or split. onnxruntime then
    keeps the features in its blocked memory layout.
    """

    def __init__(self, input_count: int, skip_count: int, output_count: int) -> None:
        super().__init__()
        self.reduce = make_convolution(input_count, output_count, 1, gain=0.7)
        self.skip = make_convolution(skip_count, output_count, 1, gain=0.7)
        self.first = make_convolution(output_count, output_count)
        self.second = make_convolution(output_count, output_count, gain=0.5)
        self.modulation = nn.Linear(EMBEDDING_SIZE, 2 * output_count)
        nn.init.zeros_(self.modulation.weight)

    def forward(
        self, features: Tensor, skip: Tensor, embedding: Tensor, noise: Tensor | None = None
    ) -> Tensor:
        """`noise` supplies the input channels of the skip connection that follow `skip`'s."""
        weight, bias, width = self.modulation.weight, self.modulation.bias, self.first.in_channels
        gain = convolve_channels(embedding[..., None, None], weight[:width], bias[:width] + 1)
        shift = convolve_channels(embedding[..., None, None], weight[width:], bias[width:])
        features = upsample(self.reduce(features))
        sources, start = [skip] if noise is None else [skip, noise], 0
        bias = cast(Tensor, self.skip.bias) / len(sources)
        for source in sources:
            weight = self.skip.weight[:, start : start + source.shape[1]]
            features = features + convolve_channels(source, weight, bias)
            start += source.shape[1]
        hidden = activate(self.first(features))
        return activate(features + self.second(hidden * gain + shift))


class Generator(nn.Module):
    """A U-Net with self-attention at 1/16 of the resolution."""

    def __init__(self) -> None:
        super().__init__()
        token_count, width = PADDED_HEIGHT * PADDED_WIDTH // TOKEN_SIZE**2, 192
        self.embed = nn.Sequential(
            nn.Linear(CONDITION_SIZE, EMBEDDING_SIZE),
            nn.SiLU(),
            nn.Linear(EMBEDDING_SIZE, EMBEDDING_SIZE),
        )
        self.stem = make_convolution(1, 16, 4, 2, gain=4)
        self.encode_4, self.encode_8 = EncoderBlock(16, 48), EncoderBlock(48, 96)
        self.tokenise = make_convolution(96, width, 3, 2, gain=1)
        self.position = nn.Parameter(_encode_positions(width).reshape(1, token_count, width))
        self.condition_tokens = nn.Linear(EMBEDDING_SIZE, width)
        self.attention = nn.Sequential(*(AttentionBlock(width) for _ in range(3)))
        self.decode_8 = DecoderBlock(width, 96, 96)
        self.coarse_head = make_convolution(96, 3 + MASK_COUNT, 1, gain=0.1)
        # Noise joins the skip connections: four values per cell at 1/2, and at 1/4 their means.
        self.decode_4, self.decode_2 = DecoderBlock(96, 52, 64), DecoderBlock(64, 20, 32)
        self.colour_head = make_subpixel_head(32, 3 + PALETTE_SIZE, 1)
        self.mask_head = make_subpixel_head(32, MASK_COUNT, 1)

    def forward(self, ink: Tensor, noise: Tensor, conditions: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (batch, 3, 250, 200) foreground and the two mask logits of a whole frame.

        `ink` is (batch, 1, 250, 200) in 0..1, and `noise` (batch, 4, 128, 104) standard normal.
        """
        photo, masks, _ = self.render(ink, noise, conditions, None)
        return photo[..., :HEIGHT, :WIDTH], masks[..., :HEIGHT, :WIDTH]

    def render(
        self, ink: Tensor, noise: Tensor, conditions: Tensor, crop: Crop | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the foreground and mask logits within `crop`, and both at 1/8 of the frame.

        The two finest levels cost the most, so training runs them on a crop only.
        """
        embedding = self.embed(conditions)
        skip_2 = activate(self.stem(functional.pad(ink, PADDING)))
        skip_4 = self.encode_4(skip_2)
        skip_8 = self.encode_8(skip_4)
        grid = self.tokenise(skip_8)
        tokens = grid.flatten(2).transpose(1, 2) + self.position
        tokens = self.attention(tokens + self.condition_tokens(embedding)[:, None])
        grid = tokens.unflatten(1, grid.shape[2:]).permute(0, 3, 1, 2)
        features = self.decode_8(grid, skip_8, embedding)
        coarse = self.coarse_head(features)
        if crop:
            features, skip_4 = crop.apply(features, 8), crop.apply(skip_4, 4)
            skip_2, noise = crop.apply(skip_2, 2), crop.apply(noise, 2)
        noise_4 = functional.avg_pool2d(noise, 2)
        features = self.decode_4(features, skip_4, embedding, 0.6 * noise_4)
        features = self.decode_2(features, skip_2, embedding, 0.3 * noise)

        masks = functional.pixel_shuffle(4 * self.mask_head(features), 2)
        return self._mix_palette(features, conditions), masks, coarse

    def _mix_palette(self, features: Tensor, conditions: Tensor) -> Tensor:
        """Return a weighted sum of the palette's colours, plus a residual, at twice the size.

        The colour head is linear, so the palette is applied to its weights instead of its output.
        """
        palette = conditions[:, : 3 * PALETTE_SIZE].unflatten(1, (-1, 3))
        palette = palette.transpose(1, 2) * COLOUR_SCALE + COLOUR_MEAN
        weight = self.colour_head.weight.reshape(3 + PALETTE_SIZE, -1)
        bias = cast(Tensor, self.colour_head.bias).reshape(3 + PALETTE_SIZE, -1)
        weight = (0.3 * weight[:3] + palette @ weight[3:]).reshape(len(features), 3 * 4, -1)
        bias = (0.3 * bias[:3] + palette @ (bias[3:] + 0.25)).reshape(len(features), 3 * 4, 1)
        planes = (weight @ features.flatten(2) + bias).unflatten(2, features.shape[2:])
        return functional.pixel_shuffle(planes, 2)


class Upscaler(nn.Module):
    """Doubles an image's size: bicubic interpolation plus a residual from a small U-Net."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = make_convolution(4, 16)
        self.encode = EncoderBlock(16, 48)
        self.middle = make_convolution(48, 48, gain=0.5)
        self.reduce = make_convolution(48, 16, 1, gain=0.7)
        self.refine = make_convolution(16, 16)
        self.head = make_subpixel_head(16, 3, 3)
        # Bicubic interpolation as a convolution, which onnxruntime runs far faster than a resize.
        impulses = torch.eye(25).reshape(25, 1, 5, 5)
        responses = functional.interpolate(impulses, scale_factor=2.0, mode="bicubic")
        kernels = responses[..., 4:6, 4:6].reshape(25, 4).T.reshape(4, 1, 5, 5)
        self.register_buffer("bicubic_kernels", kernels.contiguous(), persistent=False)

    def forward(self, photo: Tensor, noise: Tensor) -> Tensor:
        """`photo` is (batch, 3, height, width) in 0..1 with even sides; `noise` has one channel."""
        fine = activate(self.stem(torch.cat([4 * photo - 2, 0.2 * noise], 1)))
        coarse = self.encode(fine)
        coarse = coarse + activate(self.middle(coarse))
        features = activate(self.refine(fine + upsample(self.reduce(coarse))))
        planes = functional.pad(photo, (2, 2, 2, 2), "replicate").flatten(0, 1)[:, None]
        phases = functional.conv2d(planes, self.bicubic_kernels)
        residual = self.head(features)
        return functional.pixel_shuffle(phases.reshape(residual.shape) + 0.2 * residual, 2)


def _encode_positions(width: int) -> Tensor:
    """Return random Fourier features of the token grid, shaped (rows, columns, `width`)."""
    rows, columns = (torch.arange(side // TOKEN_SIZE) for side in (PADDED_HEIGHT, PADDED_WIDTH))
    grid = torch.stack(torch.meshgrid(rows, columns, indexing="ij"), -1).float()
    return 0.7 * torch.sin(grid @ (0.45 * torch.randn(2, width)) + 6.3 * torch.rand(width))
