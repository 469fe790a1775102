"""The exceptions that kywsd raises on purpose, and its one warning."""

import warnings


class KywsdError(Exception):
    """A fault that the user can mend. The message says how."""


class InputError(KywsdError):
    """Text, a corpus, a dictionary or a table cannot be read."""

    def __init__(self, message: str, origin: str = "") -> None:
        """`origin` is `file:line`, where there is one."""
        super().__init__(f"{origin}: {message}" if origin else message)


class ModelError(KywsdError):
    """A model file is missing, damaged, or of a kind that this release cannot read."""


class UsageError(KywsdError):
    """Flags or arguments are unknown, out of range or at odds with each other."""


class InputWarning(UserWarning):
    """A file was read, but perhaps not as its writer meant."""


def warn(message: str, origin: str = "") -> None:
    warnings.warn(f"{origin}: {message}" if origin else message, InputWarning, stacklevel=2)
