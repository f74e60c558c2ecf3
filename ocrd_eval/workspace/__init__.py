"""METS, receipts and downloads."""
