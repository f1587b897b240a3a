"""The folder of a training run. Opening one never runs code from it."""
