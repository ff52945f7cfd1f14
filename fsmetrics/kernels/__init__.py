"""The compiled models and metrics. Each classifier's kernels compile when it is first used."""
