"""Profiles: what counts as the same text, kept in data files."""

from ocrd_eval.normalization.loading import load_profile, shipped_profiles
from ocrd_eval.normalization.pages import normalize_page, rewrite_page
from ocrd_eval.normalization.profile import Profile
from ocrd_eval.normalization.rules import Rule

__all__ = ["Profile", "Rule", "load_profile", "normalize_page", "rewrite_page", "shipped_profiles"]
