"""The settings that say what to show of a dataset, and which further files to write."""

from typing import Literal

from pydantic import PositiveFloat

from subspectra.readers.options import SourceText
from subspectra.strict import Strict


class Presentation(Strict):
    """None of these changes a label."""

    spectral_library: SourceText | None = None
    """Reference spectra, as an ENVI library or a table. Each cluster gets its best matches."""
    composite_nm: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = None
    """The wavelengths to show as red, green and blue under the map, besides the usual ones."""
    embedding: Literal["pca", "tsne"] = "pca"
    """How the report lays samples out in two dimensions. t-SNE takes some seconds for each run."""
    polygons: bool = False
    """Also write a scene's clusters as polygons, in a GeoPackage."""
    figures: Literal["svg", "pdf", "none"] = "svg"
    """The format in which the report's charts are also saved, for papers."""
