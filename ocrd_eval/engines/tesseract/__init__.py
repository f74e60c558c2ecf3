"""Tesseract's LSTM models, on ONNX Runtime or in libtesseract."""

from ocrd_eval.engines.tesseract.lookup import find_traineddata

__all__ = ["find_traineddata"]
