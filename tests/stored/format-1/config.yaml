output: results            # relative paths start at this file's folder
data_root: data            # where the datasets' relative paths start
seeds: [0, 1, 2]
datasets:
  field: {data: scene.hdr, window: {rows: [30, 115], cols: [24, 94]}}
  survey: {data: "lines/*.hdr", mask: fields.gpkg, bands: {range_nm: [450, 2400]}}
  campus: {views: {hsi: cube.tif, lidar: dsm.tif}, truth: classes.tif, n_clusters: 8}
runs:
  default: {method: auto}
  ridge:
    datasets: [campus]
    method: egcsc
    features: {n_components: 4, patch_size: 9}
    sweep: {fit.regularization: [1, 10, 100]}
