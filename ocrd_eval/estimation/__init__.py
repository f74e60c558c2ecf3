"""Error rates without ground truth."""
