"""How a command words bad input."""

from engine.errors import InputError

REFUSED = 2  # the exit status


def refusal(error: InputError) -> str:
    """The window shows a prior's fault beside that prior. Here the message has to say which it is."""
    section, _, key = error.field.partition(".")
    return f"[priors] {key}: {error.message}" if section == "priors" and key else error.message
