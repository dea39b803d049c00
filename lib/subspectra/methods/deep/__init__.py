"""Deep clustering. Each method's module reads as its algorithm, over the shared `parts`."""

from dataclasses import replace
from typing import Any

from subspectra.methods.declaration import Method
from subspectra.methods.deep import settings

PATCHES = {"reduction": "pca", "n_components": 10, "patch_size": 7}
WITH_COEFFICIENTS = {"max_exact": 2500, "n_representatives": 2000}
IN_BATCHES = {"max_exact": 20_000, "n_representatives": 10_000}


def _sizes(limits: dict[str, int], **sections: Any) -> dict[str, Any]:
    return {
        "defaults": {"features": limits | PATCHES, **sections},
        "off_grid": {"defaults": {"features": limits, **sections}},
    }


DSCNET = Method(
    title="DSCNet",
    summary="An autoencoder whose codes rebuild each other through a self-expression layer.",
    citation=(
        "P. Ji, T. Zhang, H. Li, M. Salzmann and I. Reid, Deep subspace clustering networks, "
        "NeurIPS, 2017."
    ),
    implementation="subspectra.methods.deep.dscnet:fit",
    fit_settings=settings.DscSettings,
    pretrain_settings=settings.PretrainSettings,
    bytes_per_pair=32,
    **_sizes(WITH_COEFFICIENTS),
)

DASC = replace(
    DSCNET,
    title="DASC",
    summary="DSC-Net against a discriminator that tells a cluster's codes from their mixtures.",
    citation="P. Zhou, Y. Hou and J. Feng, Deep adversarial subspace clustering, CVPR, 2018.",
    implementation="subspectra.methods.deep.dasc:fit",
    fit_settings=settings.DascSettings,
)

DSCDAG = replace(
    DSCNET,
    title="DSCDAG",
    summary="DASC with a second adversarial game, on the inputs, whose samples guide the codes.",
    citation=(
        "Z. Yu, Z. Zhang, W. Cao, C. Liu, C. L. P. Chen and H.-S. Wong, GAN-based enhanced deep "
        "subspace clustering networks, IEEE TKDE, 2020."
    ),
    implementation="subspectra.methods.deep.dscdag:fit",
    fit_settings=settings.DscDagSettings,
)

S2DSCAG = replace(
    DSCDAG,
    title="S2DSCAG",
    summary="DSC-DAG with a self-supervised label layer in place of the subspace discriminator.",
    implementation="subspectra.methods.deep.s2dscag:fit",
    fit_settings=settings.S2DscAgSettings,
)

DEC = Method(
    title="DEC",
    summary="An autoencoder's codes, drawn towards the centres that they are surest of.",
    citation=(
        "J. Xie, R. Girshick and A. Farhadi, Unsupervised deep embedding for clustering analysis, "
        "ICML, 2016."
    ),
    implementation="subspectra.methods.deep.dec:fit",
    fit_settings=settings.DecSettings,
    pretrain_settings=settings.PretrainSettings,
    **_sizes(
        IN_BATCHES,
        pretrain={
            "layers": "dense",
            "hidden": [500, 500, 2000],
            "code_size": 10,
            "corruption": 0.2,
            "steps": 2000,
            "batch_size": 256,
        },
    ),
)

NCSC = Method(
    title="NCSC",
    summary="A classifier and a self-expression layer that teach each other, batch by batch.",
    citation=(
        "T. Zhang, P. Ji, M. Harandi, W. Huang and H. Li, Neural collaborative subspace "
        "clustering, ICML, 2019."
    ),
    implementation="subspectra.methods.deep.ncsc:fit",
    fit_settings=settings.NcscSettings,
    pretrain_settings=settings.PretrainSettings,
    **_sizes(IN_BATCHES),
)

CC = Method(
    title="ContrastiveClustering",
    summary="One network that contrasts two views of each sample, and of each cluster.",
    citation=(
        "Y. Li, P. Hu, Z. Liu, D. Peng, J. T. Zhou and X. Peng, Contrastive clustering, AAAI, 2021."
    ),
    implementation="subspectra.methods.deep.cc:fit",
    fit_settings=settings.ContrastiveSettings,
    embeds=True,
    **_sizes(IN_BATCHES),
)

SPICE = Method(
    title="SPICE",
    summary="Heads on a contrastive embedding, taught by prototypes, and then self-training.",
    citation=(
        "C. Niu, H. Shan and G. Wang, SPICE: semantic pseudo-labeling for image clustering, "
        "arXiv:2103.09382, 2021."
    ),
    implementation="subspectra.methods.deep.spice:fit",
    fit_settings=settings.SpiceSettings,
    embeds=True,
    **_sizes(IN_BATCHES),
)

RUC_CITATION = (
    "S. Park, S. Han, S. Kim, D. Kim, S. Park, S. Hong and M. Cha, Improving unsupervised image "
    "clustering with robust learning, CVPR, 2021."
)
