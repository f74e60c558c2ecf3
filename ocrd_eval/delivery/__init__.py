"""Pages to what a library publishes: ALTO, hOCR, text, a searchable PDF and a METS for viewers."""
