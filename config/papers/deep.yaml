# The deep methods, their ablations and their controls. FOLDER holds images/ and scenes/.
# COIL20 and ORL have the settings of the DSC-Net paper, but for the runs on ORL that say otherwise.
#
#   subspectra run config/papers/deep.yaml --set data_root=FOLDER
output: ../../results/deep
data_root: ../../data
seeds: [0, 1, 2]

datasets:
  coil20:
    {data: "images/COIL20.mat::fea", truth: "images/COIL20.mat::gnd", image_shape: [32, 32], n_clusters: 20}
  orl:
    {data: "images/ORL_32x32.mat::fea", truth: "images/ORL_32x32.mat::gnd", image_shape: [32, 32], n_clusters: 40}
  usps:
    data: ["images/usps.h5::train/data", "images/usps.h5::test/data"]
    truth: ["images/usps.h5::train/target", "images/usps.h5::test/target"]
    image_shape: [16, 16]
    n_clusters: 10
  mnist: {data: images/mnist_5k.csv.gz, truth: images/mnist_5k.csv.gz, image_shape: [28, 28], n_clusters: 10}
  pines:
    data: scenes/indian_pines/Indian_pines_corrected.npy
    truth: scenes/indian_pines/Indian_pines_gt.npy
    n_clusters: 16

# The files of pictures are sorted by class, so every run on them shuffles.
runs:
  coil_dscnet: &coil
    datasets: [coil20]
    method: dscnet
    features: &shuffled {shuffle: true}
    pretrain: {kernels: [3], channels: [15]}
    fit: &coil_fit
      reconstruction_weight: 1
      expression_weight: 75
      start: constant
      zero_diagonal: false
      steps: 30
      learning_rate: 0.001
      keep: 0.04
      dimension: 12
      power: 8
      unit_diagonal: true
  coil_plain: {<<: *coil, fit: {<<: *coil_fit, labelling: plain}}
  coil_dasc: {<<: *coil, method: dasc}
  coil_dasc_off: {<<: *coil, method: dasc, fit: {<<: *coil_fit, gradient_share: 0}}
  coil_dscdag: &coil_dag {<<: *coil, method: dscdag, fit: &coil_zero {<<: *coil_fit, zero_diagonal: true}}
  coil_dscdag_off: {<<: *coil_dag, fit: {<<: *coil_zero, phases: [], generator: noise}}
  coil_dscdag_no_mixtures: {<<: *coil_dag, fit: {<<: *coil_zero, phases: [synthetic]}}
  coil_dscdag_no_synthetic: {<<: *coil_dag, fit: {<<: *coil_zero, phases: [mixtures], generator: noise}}
  coil_dscdag_noise: {<<: *coil_dag, fit: {<<: *coil_zero, generator: noise}}
  coil_s2dscag: &coil_ag {<<: *coil_dag, method: s2dscag}
  coil_s2dscag_no_pairs: {<<: *coil_ag, fit: {<<: *coil_zero, pair_loss: false}}
  coil_s2dscag_no_synthetic: {<<: *coil_ag, fit: {<<: *coil_zero, synthetic: false, generator: noise}}
  # Ridge self-expression without joint training: on raw pixels, and on the pre-trained codes.
  coil_ridge:
    <<: *coil
    fit: {keep: 0.04, dimension: 12, power: 8, unit_diagonal: true, steps: 0}
    sweep: &controls {pretrain.layers: [none, auto], fit.labelling: [plain, refined]}

  # The paper's layers and labelling, from the ridge solution. Its weight was chosen by accuracy.
  orl_dscnet: &orl
    datasets: [orl]
    method: dscnet
    features: *shuffled
    pretrain: {kernels: [3, 3, 3], channels: [3, 3, 5], brightest: 255}
    fit: &orl_fit {relative_weight: 30, zero_diagonal: false, keep: 0.2, dimension: 3, power: 1}
  orl_dscnet_as_published:
    <<: *orl
    fit:
      <<: *orl_fit
      reconstruction_weight: 0.5
      expression_weight: 0.1
      start: constant
      steps: 700
      learning_rate: 0.001
  orl_plain: {<<: *orl, fit: {<<: *orl_fit, labelling: plain}}
  orl_dasc: {<<: *orl, method: dasc}
  orl_dasc_off: {<<: *orl, method: dasc, fit: {<<: *orl_fit, gradient_share: 0}}
  orl_dscdag: &orl_dag {<<: *orl, method: dscdag, fit: &orl_zero {<<: *orl_fit, zero_diagonal: true}}
  orl_dscdag_off: {<<: *orl_dag, fit: {<<: *orl_zero, phases: [], generator: noise}}
  orl_dscdag_no_mixtures: {<<: *orl_dag, fit: {<<: *orl_zero, phases: [synthetic]}}
  orl_dscdag_no_synthetic: {<<: *orl_dag, fit: {<<: *orl_zero, phases: [mixtures], generator: noise}}
  orl_dscdag_noise: {<<: *orl_dag, fit: {<<: *orl_zero, generator: noise}}
  orl_s2dscag: &orl_ag {<<: *orl_dag, method: s2dscag}
  orl_s2dscag_no_pairs: {<<: *orl_ag, fit: {<<: *orl_zero, pair_loss: false}}
  orl_s2dscag_no_synthetic: {<<: *orl_ag, fit: {<<: *orl_zero, synthetic: false, generator: noise}}
  orl_ridge: {<<: *orl, fit: {keep: 0.2, dimension: 3, power: 1, steps: 0}, sweep: *controls}

  dec: &usps {datasets: [usps], method: dec, features: *shuffled}
  dec_kmeans: {<<: *usps, fit: {steps: 0}}
  dec_as_published: {<<: *usps, fit: {code_spread: null, learning_rate: 0.01}}
  dec_ruc: {<<: *usps, refine: ruc}
  cc: {<<: *usps, method: cc}
  cc_as_published:
    {<<: *usps, method: cc, embed: {steps: 0}, fit: {warm_start: false, balance_weight: 1, steps: 2000}}
  spice: {<<: *usps, method: spice}
  spice_early: {<<: *usps, method: spice, sweep: {fit.stages: [1, 2]}}
  spice_as_published: {<<: *usps, method: spice, fit: {warm_start: false, equal_sizes: true}}

  ncsc: &mnist {datasets: [mnist], method: ncsc, features: *shuffled}
  ncsc_warm_start: {<<: *mnist, fit: {epochs: 0}}
  # k-means on the codes that NCSC starts from.
  ncsc_kmeans:
    <<: *mnist
    method: dec
    pretrain: {layers: auto, hidden: [256], code_size: 32, corruption: 0, steps: 2000, batch_size: 64}
    fit: {steps: 0}

  defaults:
    datasets: [pines]
    sweep: {method: [auto, kmeans, sure, dscnet, dasc, dscdag, s2dscag, dec, ncsc, cc, spice]}
  auto_ruc: {datasets: [pines], refine: ruc}
