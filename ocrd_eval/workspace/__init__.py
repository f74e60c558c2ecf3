"""METS and folders: pairing pages, safe writes, resuming, running pages in parallel."""
