"""How the user wants a column to appear in findings."""

import msgspec


class ColumnSettings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each is optional. Formulas, roles and filters go on using the column's own name."""

    title: str = ""  # the display name
    unit: str = ""  # such as "kg", or a currency such as "€" or "CHF"
    order: tuple[str, ...] = ()  # of its labels; any that are left out follow

    def over(self, other: "ColumnSettings") -> "ColumnSettings":
        """These settings, with what they leave open taken from `other`."""
        order = tuple(dict.fromkeys(self.order + other.order))
        return ColumnSettings(self.title or other.title, self.unit or other.unit, order)


NO_SETTINGS = ColumnSettings()
