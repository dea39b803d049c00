# The five multi-view subspace methods beside the baselines and the default, on six public sets.
# As in the papers, the runs named after a set have settings that were chosen by their accuracy.
#
#   subspectra run config/papers/multiview.yaml --set data_root=FOLDER
output: ../../results/multiview
data_root: ../../data
seeds: [0, 1, 2]

datasets:
  msrc: {data: MSRC-v5.mat, truth: MSRC-v5.mat, n_clusters: 7}
  3sources: {data: 3sources.mat, truth: 3sources.mat, n_clusters: 6}
  bbcsport: {data: bbcsport_2view.mat, truth: bbcsport_2view.mat, n_clusters: 5}
  ngs: {data: NGs.mat, truth: NGs.mat, n_clusters: 5}
  handwritten: {data: handwritten.mat, truth: handwritten.mat, n_clusters: 10}
  100leaves: {data: 100leaves.mat, truth: 100leaves.mat, n_clusters: 100}

# The files are sorted by class, so every run shuffles them.
runs:
  auto: {method: auto, features: &shuffled {shuffle: true}}
  kmeans: {method: kmeans, features: {shuffle: true, unit_length: true}}
  spectral: {method: spectral, features: {shuffle: true, unit_length: true}}

  ltmsc: {method: ltmsc, features: *shuffled, datasets: [msrc, bbcsport, ngs, handwritten, 100leaves]}
  ltmsc_3sources:
    {method: ltmsc, features: *shuffled, datasets: [3sources], fit: {regularization: 0.3}}
  # Supervised by its links, so only the unlinked samples are scored.
  tmsrl: {method: tmsrl, features: *shuffled, links_from_truth: 0.2}
  lmsc: {method: lmsc, features: *shuffled, datasets: [3sources, bbcsport, ngs, handwritten, 100leaves]}
  lmsc_msrc:
    {method: lmsc, features: *shuffled, datasets: [msrc], fit: {regularization: 3, latent_size: 20}}
  glmsc: {method: glmsc, features: *shuffled}
  csmsc: {method: csmsc, features: *shuffled}
