"""The errors that rubylab raises on purpose."""


class InputError(ValueError):
    """A file, frame or option that cannot be used. The message names the cause and is all that a user sees."""


class UnknownFormatError(InputError):
    """Not damaged, only not a result. In a folder that earns a warning."""
