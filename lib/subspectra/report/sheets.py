"""Sample pictures of each cluster, for datasets of pictures."""

import numpy as np
from PIL import Image

from subspectra.dataset import Dataset
from subspectra.partition.nearest import CONFIDENCE, LABEL
from subspectra.stages.assign import Assigned

N_PICTURES = 10
MAX_SIDE = 64


def contact_sheet(data: Dataset, assigned: Assigned) -> np.ndarray:
    """A row for each entry of the legend, as RGBA, from its surest member to its least sure."""
    assert data.image_shape
    values = np.asarray(assigned.data.first.values)
    order = np.argsort(-values[:, CONFIDENCE], kind="stable")
    places = assigned.legend.places(values[order, LABEL])
    chosen = np.full((len(assigned.legend.entries), N_PICTURES), -1)
    for place, row in enumerate(chosen, 1):
        members = order[places == place]
        count = min(N_PICTURES, len(members))
        row[:count] = members[np.linspace(0, len(members) - 1, count).astype(int)]

    pixels = data.first_only().take_anywhere(chosen[chosen >= 0]).astype(np.float32)
    pixels = np.nan_to_num(pixels).reshape(len(pixels), *data.image_shape[:2], -1)
    pixels = pixels[..., :3] if pixels.shape[-1] >= 3 else pixels[..., :1].repeat(3, axis=-1)
    pixels = ((pixels - pixels.min()) * (255 / (np.ptp(pixels) or 1))).astype(np.uint8)
    pictures = [Image.fromarray(picture) for picture in pixels]
    for picture in pictures:
        picture.thumbnail((MAX_SIDE, MAX_SIDE))
    width, height = pictures[0].width + 1, pictures[0].height + 1
    sheet = Image.new("RGBA", (N_PICTURES * width, len(chosen) * height))
    for picture, (down, across) in zip(pictures, np.argwhere(chosen >= 0).tolist(), strict=True):
        sheet.paste(picture, (across * width, down * height))
    return np.asarray(sheet)
