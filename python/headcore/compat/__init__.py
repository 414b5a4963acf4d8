"""The official tools' Python names and files, as thin adapters."""
