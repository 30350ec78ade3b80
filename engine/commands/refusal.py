"""How a command words bad input. Messages are in the window's words, so it adds where that is in a recipe."""

from engine.errors import InputError

REFUSED = 2  # the exit status
_BESIDE_DATA = {
    "decimal": 'decimal = "." or decimal = ","',
    "day_first": "day_first = true or day_first = false",
    "year_first": "year_first = true or year_first = false",
    "separator": 'separator = " " or separator = ""',
    "encoding": 'encoding = "cp932" or the like',
}


def refusal(error: InputError) -> str:
    section, _, rest = error.field.partition(".")
    if section == "priors" and rest:
        return f"[priors] {rest}: {error.message}"
    if section in _BESIDE_DATA:
        return f"{error.message} In a recipe, write {_BESIDE_DATA[section]} beside data."
    is_choice = section == "options" or (section == "columns" and error.row is None)
    if is_choice and rest and error.line is None:
        return f'{error.message} In a recipe, see "{rest.partition(".")[0]}" under [{section}].'
    return error.message
