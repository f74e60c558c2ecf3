"""Finding and pairing pages and images, and guarding outputs."""
