"""The one runner: threads or an executor, progress, failures and resuming."""
