rule pretrain:
    """Train an autoencoder, which several methods may start from."""
    input:
        earlier_jobs("pretrain"),
    output:
        pointer("pretrain"),
    log:
        log_file("pretrain"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("pretrain")
    params:
        order=order_for("pretrain"),
    script:
        "../../scripts/pretrain.py"


rule embed:
    """Train a contrastive encoder, which several methods may start from."""
    input:
        earlier_jobs("embed"),
    output:
        pointer("embed"),
    log:
        log_file("embed"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("embed")
    params:
        order=order_for("embed"),
    script:
        "../../scripts/embed.py"


rule fit:
    """Build the graph, fit the method, and cluster its outcome."""
    input:
        earlier_jobs("fit"),
    output:
        pointer("fit"),
    log:
        log_file("fit"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("fit")
    params:
        order=order_for("fit"),
    script:
        "../../scripts/fit.py"


rule refine:
    """Train classifiers on a clustering, and let them label the samples anew."""
    input:
        earlier_jobs("refine"),
    output:
        pointer("refine"),
    log:
        log_file("refine"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("refine")
    params:
        order=order_for("refine"),
    script:
        "../../scripts/refine.py"


rule assign:
    """Give every sample a label and a confidence."""
    input:
        earlier_jobs("assign"),
    output:
        pointer("assign"),
    log:
        log_file("assign"),
    conda:
        "../../envs/cpu.yaml"
    threads: share_of_cores("assign")
    params:
        order=order_for("assign"),
    script:
        "../../scripts/assign.py"
