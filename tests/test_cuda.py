"""Every path that can run on a GPU, against the CPU. It needs neither rasterio nor Zarr."""

import numpy as np
import pytest
import torch

import brief
import subspectra
from planted import blobs, pictures, scene, subspaces
from subspectra import checkpoints
from subspectra.graphs.neighbours import knn_graph
from subspectra.methods.registry import METHODS
from subspectra.partition.coefficients import cosine_affinity, refined_directions
from subspectra.partition.spectral import spectral_clustering
from subspectra.training import loop

on_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
DATA = {"views": blobs()[0], "pictures": pictures()[0], "scene": scene(rows=12)[0]}


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
@pytest.mark.parametrize("method", ["spectral", "sure", "dec"])
def test_asking_for_a_gpu_that_is_not_there_is_an_error(method):
    with pytest.raises(subspectra.SubspectraError, match="finds no GPU"):
        brief.cluster(DATA["views"], 3, method, device="cuda")


def compare(data, method, least=0.9, **settings):
    """Training draws other random numbers on a GPU, so only its clusters must agree."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    cpu, gpu, again = (
        brief.cluster(data, 3, method, device=device, **settings)
        for device in ("cpu", "cuda", "auto")
    )
    assert subspectra.score(cpu.labels.ravel(), gpu.labels.ravel()).oa >= least
    assert (gpu.confidence == again.confidence).all()
    return torch.cuda.max_memory_allocated() > before


@on_gpu
@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize("method", METHODS)
def test_each_method_agrees_with_the_cpu_and_with_itself(method, kind):
    # Self-expression would take the patches along each edge for a subspace, and not the bars.
    size = 3 if kind == "scene" and method in {"egcsc", "dec", "cc", "spice"} else 1
    least = 0.85 if method in brief.BRIEF else 0.99
    used = compare(DATA[kind], method, least, features={"patch_size": size})
    assert used == (method != "kmeans" and (method, kind) != ("auto", "scene"))


@on_gpu
@pytest.mark.parametrize("method", ["ltmsc", "tmsrl", "lmsc", "glmsc", "csmsc"])
def test_anchored_forms(method):
    views = np.split(subspaces()[0], [10, 20], axis=1)
    assert compare(views, method, 0.99, fit={"anchors_above": 0, "n_anchors": 30})


@on_gpu
def test_must_links_completion_and_refinement():
    damage = {"missing": 0.3, "unaligned": 0.3}
    assert compare(DATA["views"], "tmsrl", 0.99, must_link=[[0, 1], [2, 3]])
    assert compare(DATA["views"], "kmeans", complete="sure", sure=brief.SURE, simulate=damage)
    for data in DATA.values():
        assert compare(data, "kmeans", **brief.RUC)


@on_gpu
@pytest.mark.parametrize("mutual", [True, False])
def test_the_neighbour_graph_is_the_same(mutual):
    samples = torch.tensor(subspaces(1000)[0])
    cpu, gpu = (knn_graph(samples.to(device), 10, mutual) for device in ("cpu", "cuda"))
    assert (cpu != gpu).nnz <= 1e-3 * cpu.nnz


@on_gpu
def test_the_affinity_from_coefficients_and_its_cut_are_the_same():
    samples = torch.tensor(subspaces(300)[0])

    def cut(device):
        rng, coefficients = np.random.default_rng(0), (samples @ samples.T).to(device) ** 3
        affinity = cosine_affinity(refined_directions(coefficients, 0.5, 10, rng), 4)
        return affinity.toarray(), spectral_clustering(affinity, 3, rng)[0]

    (cpu, of_cpu), (gpu, of_gpu) = cut("cpu"), cut("cuda")
    np.testing.assert_allclose(gpu, cpu, atol=0.02)
    assert subspectra.score(of_cpu, of_gpu).oa == 1


@on_gpu
@pytest.mark.parametrize("method", brief.BRIEF)
def test_checkpoints_restore_a_gpu_run(method, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt), checkpoints.kept_in(tmp_path):
        first = brief.cluster(DATA["views"], 3, method, device="cuda")
        raise KeyboardInterrupt
    monkeypatch.setattr(loop.Trainer, "_save", None)  # so that no round can run again
    with checkpoints.kept_in(tmp_path):
        again = brief.cluster(DATA["views"], 3, method, device="cuda")
    assert (again.confidence == first.confidence).all()
