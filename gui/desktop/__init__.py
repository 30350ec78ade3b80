"""How the desktop finds and starts Priorwise. The installers and `priorwise shortcut` share it."""
