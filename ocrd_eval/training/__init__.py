"""Training recognition models from ground truth."""
