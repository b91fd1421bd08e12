"""Translation backends. A remote backend receives text only if the user selects it."""
