"""What is done to a page. The processors and `run` share these steps."""
