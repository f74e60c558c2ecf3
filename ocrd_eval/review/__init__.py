"""`review`: a local web page to see, proofread and certify what OCR has read."""
