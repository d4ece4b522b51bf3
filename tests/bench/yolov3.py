"""YOLOv3 (Redmon and Farhadi, 2018): Darknet-53, three detection heads, and box decoding."""

import torch
from torch import Tensor, nn

CLASSES = 80
BOX_FIELDS = 5 + CLASSES
# (width, height) in pixels, by the stride of the head that uses them.
ANCHORS = {
    32: [(116, 90), (156, 198), (373, 326)],
    16: [(30, 61), (62, 45), (59, 119)],
    8: [(10, 13), (16, 30), (33, 23)],
}


def conv(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.LeakyReLU(0.1),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv(channels, channels // 2, 1), conv(channels // 2, channels, 3))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


def stage(channels: int, blocks: int) -> nn.Module:
    return nn.Sequential(conv(channels // 2, channels, 3, 2), *(Residual(channels) for _ in range(blocks)))


def neck(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(
        conv(inputs, width, 1),
        conv(width, 2 * width, 3),
        conv(2 * width, width, 1),
        conv(width, 2 * width, 3),
        conv(2 * width, width, 1),
    )


def upsample(channels: int) -> nn.Module:
    return nn.Sequential(conv(channels, channels // 2, 1), nn.Upsample(scale_factor=2))


class Head(nn.Module):
    """Gives a row per box: centre and size as fractions of the image, objectness, and class scores.

    Boxes in pixels would outweigh the scores in the norm by which outputs are compared.
    """

    def __init__(self, width: int, stride: int, image_size: int) -> None:
        super().__init__()
        self.cells = image_size // stride
        anchors = torch.tensor(ANCHORS[stride]) / image_size
        steps = torch.arange(self.cells, dtype=torch.float32)
        self.register_buffer("anchors", anchors.view(1, -1, 1, 1, 2))
        self.register_buffer("grid", torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1))
        self.body = nn.Sequential(conv(width, 2 * width, 3), nn.Conv2d(2 * width, 3 * BOX_FIELDS, 1))

    def forward(self, x: Tensor) -> Tensor:
        raw = self.body(x).view(1, 3, BOX_FIELDS, self.cells, self.cells).permute(0, 1, 3, 4, 2)
        centre = (raw[..., :2].sigmoid() + self.grid) / self.cells
        size = raw[..., 2:4].exp() * self.anchors
        return torch.cat([centre, size, raw[..., 4:].sigmoid()], -1).reshape(1, -1, BOX_FIELDS)


class YoloV3(nn.Module):
    def __init__(self, image_size: int) -> None:
        super().__init__()
        self.to_stride8 = nn.Sequential(conv(3, 32, 3), stage(64, 1), stage(128, 2), stage(256, 8))
        self.to_stride16 = stage(512, 8)
        self.to_stride32 = stage(1024, 4)
        self.neck32, self.head32 = neck(1024, 512), Head(512, 32, image_size)
        self.up16, self.neck16, self.head16 = upsample(512), neck(768, 256), Head(256, 16, image_size)
        self.up8, self.neck8, self.head8 = upsample(256), neck(384, 128), Head(128, 8, image_size)

    def forward(self, image: Tensor) -> Tensor:
        stride8 = self.to_stride8(image)
        stride16 = self.to_stride16(stride8)
        coarse = self.neck32(self.to_stride32(stride16))
        middle = self.neck16(torch.cat([self.up16(coarse), stride16], 1))
        fine = self.neck8(torch.cat([self.up8(middle), stride8], 1))
        return torch.cat([self.head32(coarse), self.head16(middle), self.head8(fine)], 1)
