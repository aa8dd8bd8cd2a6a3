"""These are the dark and the light theme of the app."""

from textual.theme import Theme

DARK = Theme(
    name="kbstore-dark",
    primary="#6ea8e0",
    secondary="#5cc2b5",
    accent="#5cc2b5",
    warning="#e8b04f",
    error="#ef6f6c",
    success="#7cc47f",
    foreground="#dfe4ec",
    background="#151a22",
    surface="#1c232e",
    panel="#27303f",
    variables={"block-cursor-background": "#31507a", "block-cursor-foreground": "#ffffff"},
)
LIGHT = Theme(
    name="kbstore-light",
    primary="#2a6cb8",
    secondary="#12877a",
    accent="#12877a",
    warning="#d67f00",
    error="#d63c38",
    success="#2c9440",
    foreground="#1f2733",
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e2e1dc",
    dark=False,
    variables={"block-cursor-background": "#c5dbf5", "block-cursor-foreground": "#101820"},
)
