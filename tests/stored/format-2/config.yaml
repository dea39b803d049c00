cache: scratch/cache
seeds: [0, 1, 2]
datasets:
  plots: {views: {soil: soil.csv, leaves: leaves.csv}, presence: has.csv, paired: paired.csv}
  campus: {views: {hsi: cube.tif, lidar: dsm.tif}, presence: {hsi: clear.tif}, polygons: true}
  faces: {data: faces.mat, image_shape: [32, 32], figures: pdf}
runs:
  default: {complete: sure, sure: {epochs: 40}, refine: ruc, ruc: {selection: metric}}
  deep:
    datasets: [plots]
    method: dasc
    pretrain: {hidden: [64], steps: 500}
    embed: {steps: 500}
    sweep: {simulate.missing: [0, 0.25, 0.5]}
