"""The OCR-D processors, one module each."""
