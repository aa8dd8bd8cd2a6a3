"""These widgets and dialogs know nothing of the open base."""
