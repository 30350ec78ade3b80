"""From beliefs to choices: which group is best, which action pays, and whether more data would."""
