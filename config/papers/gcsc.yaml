# Graph convolutional subspace clustering (Cai et al., 2021), under the paper's protocol:
# labelled pixels only, and the authors' settings for each scene.
#
#   subspectra run config/papers/gcsc.yaml --set data_root=FOLDER
output: ../../results/gcsc
data_root: ../../data
seeds: [0, 1, 2]

datasets:
  salinas_a:
    data: salinas_a/SalinasA_corrected.mat
    truth: salinas_a/SalinasA_gt.mat
    n_clusters: 6
    bands: {drop_noisy: false}
  indian_pines_crop:
    data: indian_pines/Indian_pines_corrected.npy
    truth: indian_pines/Indian_pines_gt.npy
    window: {rows: [30, 115], cols: [24, 94]}
    n_clusters: 4
    bands: {drop_noisy: false}

# The baselines and ablations see the same features as the methods.
runs:
  salinas_egcsc: &salinas_egcsc
    <<: &salinas
      datasets: [salinas_a]
      labelled_only: true
      features: {reduction: pca, n_components: 4, rescale: true, patch_size: 9, unit_length: true}
    method: egcsc
    graph: {n_neighbors: 30}
    fit: {regularization: 10, keep: 0.8}
  salinas_ekgcsc: &salinas_ekgcsc
    <<: *salinas
    method: ekgcsc
    graph: {n_neighbors: 30}
    fit: {regularization: 100, keep: 0.8, gamma: 0.2}
  salinas_ekgcsc_paper_form:
    <<: *salinas_ekgcsc
    fit: {regularization: 100, keep: 0.8, gamma: 0.2, form: paper}
  salinas_egcsc_no_graph: {<<: *salinas_egcsc, graph: {n_neighbors: 0}}
  salinas_ekgcsc_no_graph: {<<: *salinas_ekgcsc, graph: {n_neighbors: 0}}
  salinas_kmeans: {<<: *salinas, method: kmeans}
  salinas_spectral: {<<: *salinas, method: spectral}

  pines_egcsc: &pines_egcsc
    <<: &pines
      datasets: [indian_pines_crop]
      labelled_only: true
      features: {reduction: pca, n_components: 4, rescale: true, patch_size: 13, unit_length: true}
    method: egcsc
    graph: {n_neighbors: 30}
    fit: {regularization: 100, keep: 0.4}
  pines_ekgcsc: &pines_ekgcsc
    <<: *pines
    method: ekgcsc
    graph: {n_neighbors: 30}
    fit: {regularization: 1000, keep: 0.8, gamma: 10}
  pines_ekgcsc_paper_form:
    <<: *pines_ekgcsc
    fit: {regularization: 1000, keep: 0.8, gamma: 10, form: paper}
  pines_egcsc_no_graph: {<<: *pines_egcsc, graph: {n_neighbors: 0}}
  pines_ekgcsc_no_graph: {<<: *pines_ekgcsc, graph: {n_neighbors: 0}}
  pines_kmeans: {<<: *pines, method: kmeans}
  pines_spectral: {<<: *pines, method: spectral}
