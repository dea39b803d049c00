import numpy as np
from PIL import Image

from subspectra.export.maps import MapLayer
from subspectra.report import payload
from subspectra.report.exhibits import Exhibits, Stored


def test_maps_share_their_room_and_those_that_compress_stay_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(payload, "MAX_MAP_BYTES", 100_000)
    noise = np.random.default_rng(0).integers(1, 255, (600, 600), np.uint8)
    places = {"plain": np.ones_like(noise), "noisy": noise, "other": noise.T}
    Exhibits([MapLayer(name, name, own, [], []) for name, own in places.items()]).save(tmp_path)
    Image.fromarray(noise).convert("RGB").save(tmp_path / "scene.jpg")
    layers, composites, page = Stored(tmp_path).facts()["layers"], [{}, {}], payload.Payload()
    page.want_layers(Stored(tmp_path), layers)
    for facts in composites:
        page.want_composite(tmp_path / "scene.jpg", facts)
    page.settle()
    assert 50_000 < sum(map(len, page.parts.values())) * 3 / 4 <= 100_000
    assert [layer["stride"] > 1 for layer in layers] == [False, True, True]
    assert composites[0]["part"] == composites[1]["part"]
