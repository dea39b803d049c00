# The demo. config/README.md describes every setting.
output: ../results
data_root: package:tensorly/datasets/data
credits: >-
  Indian Pines: M. F. Baumgardner, L. L. Biehl and D. A. Landgrebe, Purdue University Research
  Repository, doi:10.4231/R7RX991C, CC BY 3.0, as shipped by TensorLy.

datasets:
  indian_pines:
    data: Indian_pines_corrected.npy
    truth: Indian_pines_gt.npy
    n_clusters: 16

runs:
  auto: {method: auto}
  kmeans: {method: kmeans}
  egcsc: {method: egcsc}
