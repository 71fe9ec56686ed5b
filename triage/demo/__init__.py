"""The demo's sample: invented repositories and threads, which stand in for GitHub and for nothing else."""
