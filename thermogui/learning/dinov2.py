"""The early blocks of DINOv2-small (Oquab and others, 2023), frozen.

It runs on ONNX Runtime so that faces need no PyTorch, which is slow to load and often a 5 GB install.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open

from thermogui.core.arrays import Image, Vector
from thermogui.core.errors import ThermoguiError, explain
from thermogui.learning.graph import INPUT, Graph
from thermogui.learning.hub import PinnedWeights
from thermogui.learning.runtime import Network

ON_THE_HUB = PinnedWeights(
    "facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
PATCH_PX = 14
_WIDTH, _HEADS = 384, 6
_IMAGENET_MEAN, _IMAGENET_DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_POSITIONS, _EPSILON = 37, 1e-6
# In 8 bits the first would lose a smooth face's faint detail, and err more than all the rest.
_EXACT_BLOCKS = 1
# Of a weight. Processors without VNNI add pairs of products in 16 bits, which more would overflow.
_MAX_LEVEL = 64

_Weights = Callable[[str], Vector]


@dataclass(frozen=True)
class Reading:
    """Which tokens to take from the backbone, and how exactly."""

    after_blocks: tuple[int, ...]
    is_8_bit: bool = False
    """Whether the blocks multiply in 8 bits. That is far quicker, and errs by a tenth of a token's spread."""

    @property
    def width(self) -> int:
        """How many values a token has, from all those blocks together."""
        return _WIDTH * len(self.after_blocks)


class Backbone:
    """Turns a picture into patch tokens. It is safe to call from any thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _weights_in(path) as weights:
            kernel = weights("embeddings.patch_embeddings.projection.weight").reshape(_WIDTH, 3, -1)
            bias = weights("embeddings.patch_embeddings.projection.bias")
            positions = weights("embeddings.position_embeddings").reshape(1 + _POSITIONS**2, _WIDTH)
            class_token = weights("embeddings.cls_token").reshape(_WIDTH) + positions[0]
        kernel = kernel / _IMAGENET_DEVIATION[:, None]  # a grey picture has the same value in each colour
        self._kernel = kernel.sum(axis=1).T.astype(np.float32)
        self._bias = (bias - kernel.sum(axis=2) @ _IMAGENET_MEAN).astype(np.float32)
        self._class_token = class_token
        self._positions = positions[1:].reshape(_POSITIONS, _POSITIONS, _WIDTH)
        # Few sizes recur, frame after frame.
        self._positions_for = lru_cache(maxsize=8)(self._resized_positions)
        self._networks: dict[Reading, Network] = {}
        self._building = Lock()

    def tokens(self, picture: Image, reading: Reading) -> Vector:
        """Return rows x columns x `reading.width`, for greys from 0 to 1 and sides in multiples of 14."""
        rows, columns = (side // PATCH_PX for side in picture.shape)
        patches = picture.astype(np.float32).reshape(rows, PATCH_PX, columns, PATCH_PX).swapaxes(1, 2)
        embedded = patches.reshape(rows * columns, -1) @ self._kernel + self._bias
        tokens = np.vstack([self._class_token, embedded + self._positions_for(rows, columns)])
        outputs = self.network(reading)(tokens[None])
        return np.concatenate(outputs, axis=2)[0, 1:].reshape(rows, columns, -1)

    def network(self, reading: Reading) -> Network:
        """Return the blocks for a reading, which are built on first use."""
        if reading not in self._networks:
            with self._building, _weights_in(self._path) as weights:
                if reading not in self._networks:
                    self._networks[reading] = _network(weights, reading)
        return self._networks[reading]

    def _resized_positions(self, rows: int, columns: int) -> Vector:
        parts = np.split(self._positions, _WIDTH // 128, axis=2)  # OpenCV takes only so many channels
        resized = [cv2.resize(part, (columns, rows), interpolation=cv2.INTER_CUBIC) for part in parts]
        positions: Image = np.concatenate(resized, axis=2).reshape(-1, _WIDTH)
        return positions


@contextmanager
def _weights_in(path: Path) -> Iterator[_Weights]:
    try:
        with safe_open(path, "numpy") as file:
            yield file.get_tensor
    except (SafetensorError, OSError, ValueError, TypeError) as error:
        raise ThermoguiError(f"{path}: not the weights of {ON_THE_HUB.model} ({explain(error)}).") from error


def _network(weights: _Weights, reading: Reading) -> Network:
    graph, tokens, outputs = Graph(), INPUT, []
    for number in range(max(reading.after_blocks)):
        is_8_bit = reading.is_8_bit and number >= _EXACT_BLOCKS
        tokens = _Block(graph, weights, number, is_8_bit).applied_to(tokens)
        if number + 1 in reading.after_blocks:
            outputs.append(
                graph.add("LayerNormalization", tokens, np.ones(_WIDTH, np.float32), epsilon=_EPSILON)
            )
    return Network(graph, outputs)


@dataclass(frozen=True)
class _Block:
    """Adds one transformer block to a graph."""

    graph: Graph
    weights: _Weights
    number: int
    is_8_bit: bool

    def applied_to(self, tokens: str) -> str:
        graph = self.graph
        projections = [f"attention.attention.{part}" for part in ("query", "key", "value")]
        query_key_value = graph.split(self._after_norm(tokens, "norm1", *projections), 3)
        attended = graph.add("com.microsoft.MultiHeadAttention", *query_key_value, num_heads=_HEADS)
        tokens = graph.add("Add", tokens, self._scaled(attended, "attention.output.dense", "layer_scale1"))
        hidden = graph.add("Gelu", self._after_norm(tokens, "norm2", "mlp.fc1"))
        return graph.add("Add", tokens, self._scaled(hidden, "mlp.fc2", "layer_scale2"))

    def _after_norm(self, tokens: str, norm: str, *layers: str) -> str:
        """Add a norm and linear layers side by side."""
        gain, shift = self._parameter(f"{norm}.weight"), self._parameter(f"{norm}.bias")
        normed = self.graph.add("LayerNormalization", tokens, gain, shift, epsilon=_EPSILON)
        weight = np.concatenate([self._parameter(f"{layer}.weight") for layer in layers])
        bias = np.concatenate([self._parameter(f"{layer}.bias") for layer in layers])
        return self._dense(normed, weight, bias)

    def _scaled(self, values: str, layer: str, scale: str) -> str:
        """Add a linear layer, with the residual's scale folded in."""
        factor = self._parameter(f"{scale}.lambda1")
        weight, bias = self._parameter(f"{layer}.weight"), self._parameter(f"{layer}.bias")
        return self._dense(values, weight * factor[:, None], bias * factor)

    def _dense(self, values: str, weight: Vector, bias: Vector) -> str:
        """Add a linear layer. `weight` is outputs x inputs, and may be overwritten."""
        if not self.is_8_bit:
            return self.graph.add("Add", self.graph.add("MatMul", values, cv2.transpose(weight)), bias)
        steps = np.maximum(weight.max(axis=1), -weight.min(axis=1)) / _MAX_LEVEL
        weight /= steps[:, None]
        levels = cv2.transpose(np.rint(weight, out=weight).astype(np.int8))
        return self.graph.add("com.microsoft.DynamicQuantizeMatMul", values, levels, steps, None, bias)

    def _parameter(self, name: str) -> Vector:
        return self.weights(f"encoder.layer.{self.number}.{name}")
