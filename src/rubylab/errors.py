"""The errors that rubylab raises on purpose."""

from rubylab import terms


class InputError(ValueError):
    """A file, frame or option that cannot be used. The message names the cause and is all that a user sees."""

    def __init__(self, message: str) -> None:
        super().__init__(terms.said(message))


class UnknownFormatError(InputError):
    """Not damaged, only not a result. In a folder that earns a warning."""


class UnusableError(InputError):
    """Variants that will not build or load. A search goes on without them, and may publish the `reason`."""

    def __init__(self, message: str, variants: list[str], reason: str) -> None:
        super().__init__(message)
        self.variants, self.reason = variants, reason


class FaultError(RuntimeError):
    """A fault in rubylab's own Ruby code."""
