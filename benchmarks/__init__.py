"""Speed, as ratios to plain baselines in the same run: `python -m benchmarks [NAME...]`."""
