from ocrd_eval.document import Page
from ocrd_eval.normalize.profile import Profile


def normalize_page(page: Page, profile: Profile) -> Page:
    raise NotImplementedError
