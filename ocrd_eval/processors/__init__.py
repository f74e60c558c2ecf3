"""The OCR-D processors, one module each."""

import gc

# Importing core makes many lasting objects. Searching them for garbage, then and at exit, is a third of start-up.
gc.disable()
try:
    import ocrd.decorators  # noqa: F401
finally:
    gc.freeze()
    gc.enable()
