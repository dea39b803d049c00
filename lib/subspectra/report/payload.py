"""The data that the page carries for its scripts: compressed, and with maps of bounded size."""

import gzip
import hashlib
import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from subspectra.export.maps import picture
from subspectra.report.backdrop import encoded
from subspectra.report.exhibits import Stored

# As text they take a third more. With the chart library, the page then stays under 15 MB.
MAX_MAP_BYTES = 8_000_000
MIN_BYTES_EACH = 12_000  # so a batch of hundreds grows, rather than shows nothing
THUMBNAIL_SIDE = 150
MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg"}

Shrink = Callable[[int], tuple[bytes, dict[str, Any]]]  # a stride → the content, and facts on it


@dataclass(frozen=True)
class Wish:
    size: int
    shrink: Shrink
    facts: list[dict[str, Any]]  # to complete when the picture's size is settled


class Payload:
    """Parts by id, as base64. Maps are asked for first, and then share the room by `settle`."""

    def __init__(self) -> None:
        self.parts: dict[str, str] = {}
        self._wishes: dict[str, Wish] = {}

    def add(self, content: bytes) -> str:
        name = f"part-{hashlib.sha256(content).hexdigest()[:16]}"
        self.parts[name] = b64encode(content).decode()
        return name

    def add_json(self, value: Any) -> str:
        return self.add(packed(json.dumps(value, separators=(",", ":")).encode()))

    def want_layers(self, stored: Stored, layers: Sequence[dict[str, Any]]) -> None:
        names = [f"layer_{layer['name']}" for layer in layers]
        for layer, name, size in zip(layers, names, stored.packed_sizes(names), strict=True):

            def shrink(stride: int, name: str = name) -> tuple[bytes, dict[str, Any]]:
                places = stored.array(name)[::stride, ::stride]
                content = places.astype(places.dtype.newbyteorder("<")).tobytes()
                return packed(content), {"shape": places.shape, "bytes": places.itemsize}

            self._wishes[f"{stored.folder}/{name}"] = Wish(size, shrink, [layer])

    def want_composite(self, path: Path, facts: dict[str, Any]) -> None:
        """Runs on one scene share it."""

        def shrink(stride: int) -> tuple[bytes, dict[str, Any]]:
            suffix, content = path.suffix[1:], path.read_bytes()
            if stride > 1:
                with Image.open(BytesIO(content)) as image:
                    suffix, content = encoded(image.convert("RGB").reduce(stride), lossless=False)
            return content, {"type": MEDIA_TYPES[suffix]}

        content = path.read_bytes()
        wish = Wish(len(content), shrink, [])
        self._wishes.setdefault(hashlib.sha256(content).hexdigest(), wish).facts.append(facts)

    def settle(self) -> None:
        """Small pictures stay whole, and large ones get equal shares of what those leave."""
        wishes, room = sorted(self._wishes.values(), key=lambda wish: wish.size), MAX_MAP_BYTES
        for place, wish in enumerate(wishes):
            share = max(room // (len(wishes) - place), MIN_BYTES_EACH)
            stride = max(1, int(np.ceil(np.sqrt(wish.size / share))))
            while len((found := wish.shrink(stride))[0]) > share:
                stride += 1
            room -= len(found[0])
            for facts in wish.facts:
                facts |= found[1] | {"part": self.add(found[0]), "stride": stride}


def packed(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=4, mtime=0)


def thumbnail(stored: Stored, layer: Mapping[str, Any]) -> str:
    places = stored.array(f"layer_{layer['name']}")
    stride = -(-max(places.shape) // THUMBNAIL_SIDE)
    return data_uri(picture(places[::stride, ::stride], layer["colours"]))


def data_uri(pixels: Image.Image | np.ndarray) -> str:
    return f"data:image/png;base64,{b64encode(encoded(pixels, lossless=True)[1]).decode()}"
