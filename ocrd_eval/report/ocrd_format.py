"""A result in OCR-D's evaluation format."""

import json
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import quote

from ocrd_eval.evaluation.counts import Counts, Moments
from ocrd_eval.evaluation.result import Result, SystemResult
from ocrd_eval.tool import version


def ocrd_json(result: Result, workspace: Path) -> str:
    """One evaluation for each system. OCR-D's benchmarks divide by the length of the alignment, and so does this."""
    place = workspace.resolve().as_uri()
    evaluations = [_evaluation(result, system, place) for system in result.systems]
    return json.dumps(evaluations, ensure_ascii=False, indent=1) + "\n"


def _evaluation(result: Result, system: SystemResult, place: str) -> dict[str, Any]:
    def link(part: str, label: str) -> dict[str, str]:
        return {"@id": f"{place}#{quote(part, errors='replace')}", "label": label}

    return {
        **link(f"evaluation/{system.name}", f"Evaluation of {system.name}"),
        "metadata": {
            "ocr_workflow": link(f"workflow/{system.name}", system.name),
            "ocr_workspace": link(system.name, system.name),
            "eval_workflow": link("workflow/evaluation", "ocrd-eval"),
            "eval_workspace": link("evaluation", "Evaluation"),
            "gt_workspace": {"@id": place, "label": "Ground truth"},
            "eval_tool": f"ocrd-eval {version()}",
            "document_metadata": {"number_of_pages": len(system.pages)},
            "provenance": {"parameters": {"signature": result.signature, "denominator": "alignment length"}},
        },
        "evaluation_results": {
            "document_wide": _document_wide([page.characters for page in system.pages], system.total.words),
            "by_page": [
                {"page_id": page.id, "cer_mean": page.characters.normalized_rate, "wer": page.words.normalized_rate}
                for page in system.pages
            ],
        },
    }


def _document_wide(pages: list[Counts], words: Counts) -> dict[str, Any]:
    rates = [page.normalized_rate for page in pages]
    moments = Moments.of(rates)
    return {
        "cer_mean": moments.mean,
        "cer_median": median(rates),
        "cer_range": [min(rates), max(rates)],
        "cer_standard_deviation": moments.standard_deviation or 0.0,
        "wer": words.normalized_rate,
    }
