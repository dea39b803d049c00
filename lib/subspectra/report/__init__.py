"""The self-contained HTML report and the summary table."""
