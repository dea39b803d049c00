usage:
  mandatory-flags:
    desc: Install the library into Snakemake's environment first, with `pip install .` in a clone.
    flags: --configfile CONFIG
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: false
