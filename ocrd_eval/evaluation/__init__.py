"""From alignments to counts that add up, and from their sums to measures."""
