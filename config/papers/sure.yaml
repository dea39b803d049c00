# SURE and the default on views that are missing, unaligned or both. Each seed draws its own damage.
#
#   subspectra run config/papers/sure.yaml --set data_root=FOLDER
output: ../../results/sure
data_root: ../../data
seeds: [0, 1, 2]

datasets:
  scene15: &scene15 {data: Scene15.mat, truth: Scene15.mat, use_views: [0, 1], n_clusters: 15}
  scene15_unaligned: {<<: *scene15, simulate: {unaligned: 0.5}}
  scene15_missing: {<<: *scene15, simulate: {missing: 0.5}}
  scene15_both: {<<: *scene15, simulate: {missing: 0.5, unaligned: 0.5}}
  digits: &digits {data: MNIST_USPS.mat, truth: MNIST_USPS.mat, n_clusters: 10}
  digits_unaligned: {<<: *digits, simulate: {unaligned: 0.5}}
  digits_missing: {<<: *digits, simulate: {missing: 0.5}}
  3sources: {data: Data_3Sources.mat, truth: Data_3Sources.mat, n_clusters: 6}

# The files are sorted by class, so every run shuffles them.
runs:
  sure:
    method: sure
    features: &shuffled {shuffle: true}
    datasets:
      [scene15, scene15_unaligned, scene15_missing, scene15_both, digits_unaligned, digits_missing]
  sure_plain_loss:
    {method: sure, features: *shuffled, fit: {robust: false}, datasets: [scene15_unaligned]}
  auto: {method: auto, features: *shuffled}
  kmeans: {method: kmeans, features: *shuffled}
  # It shares the networks of the run `sure`.
  auto_after_sure:
    {method: auto, features: *shuffled, complete: sure, datasets: [scene15_missing, digits_missing]}
  robustness:
    method: auto
    features: *shuffled
    datasets: [digits]
    sweep: {simulate.missing: [0.25, 0.75, 0.9]}
