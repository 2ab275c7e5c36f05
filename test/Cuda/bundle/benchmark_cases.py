"""The programs that benchmark.py times."""

from dataclasses import dataclass

import decoder
import resnet
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from training import Training

NAME = "benchmark"
GROUP_APART, GROUP_IN_PLACE = "group-apart", "group-in-place"


@dataclass(frozen=True)
class Sizes:
    group_batch: int
    step_batch: int
    image_size: int
    # Of the stem's channels, and the blocks of each stage.
    width: int
    depths: tuple[int, ...]
    sequences: int
    decoder: dict[str, int]

    @property
    def group_shapes(self) -> list[tuple[int, ...]]:
        """The dy and the filter of the two convolutions that read the stem."""
        side = self.image_size // 4
        return [
            shape
            for filters in (self.width, 4 * self.width)
            for shape in [
                (self.group_batch, filters, side, side),
                (filters, self.width, 1, 1),
            ]
        ]


FULL = Sizes(32, 128, 224, 64, resnet.DEPTHS, 8, decoder.GPT2_SMALL)
TINY = Sizes(
    2,
    4,
    32,
    4,
    (2, 1),
    2,
    {"layers": 1, "width": 32, "heads": 2, "vocabulary": 97, "context": 64},
)


def group_text(sizes: Sizes) -> str:
    """Two gradients and an add: the gradient of the pooled stem of ResNet-50."""
    shapes = sizes.group_shapes
    types = [f"tensor<{'x'.join(map(str, shape))}xf32>" for shape in shapes]
    arguments = ", ".join(f"%in{index}: {kind}" for index, kind in enumerate(types))
    gradients = "\n  ".join(
        f"%dx{i} = graph.conv2d_backprop_input %in{i}, %in{i + 1}, %sizes"
        f" : ({types[i]}, {types[i + 1]}, tensor<4xi64>) -> {types[0]}"
        for i in (0, 2)
    )
    return f"""graph.func @main({arguments}) -> {types[0]} {{
  %sizes = graph.constant dense<{list(shapes[0])}> : tensor<4xi64>
  {gradients}
  %dx = graph.add %dx0, %dx2 : {types[0]}
  graph.return %dx : {types[0]}
}}"""


class _FromChannelsLast(nn.Module):
    def forward(self, images: Tensor) -> Tensor:
        return images.permute(0, 3, 1, 2)


def make_resnet(sizes: Sizes) -> Training:
    model, images, labels = resnet.make_example(
        sizes.step_batch, sizes.image_size, sizes.width, sizes.depths
    )
    images = images.permute(0, 2, 3, 1).contiguous().bfloat16()
    model = nn.Sequential(_FromChannelsLast(), model).bfloat16()
    title = f"ResNet, channels-last, images {tuple(images.shape)}"
    return Training(title, model, images, labels, cross_entropy, None, 1.05)


def make_decoder(sizes: Sizes) -> Training:
    torch.manual_seed(0)
    model = decoder.Decoder(**sizes.decoder).bfloat16()
    length = sizes.decoder["context"]
    (tokens,), labels = decoder.token_batch(model, sizes.sequences, length)
    title = f"GPT-2, tokens {tuple(tokens.shape)}"
    return Training(title, model, tokens, labels, decoder.next_token_loss, clip=1.0)


STEPS = {"resnet": make_resnet, "decoder": make_decoder}
