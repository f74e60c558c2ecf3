"""The one error that doors show without a traceback."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names it and, where there is one, the next step."""
