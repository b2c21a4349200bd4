"""The one error that rubylab raises on purpose."""


class InputError(ValueError):
    """A file, frame or option that cannot be used. The message names the cause and is all that a user sees."""
