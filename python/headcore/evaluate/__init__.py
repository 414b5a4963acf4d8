"""One public call per protocol."""
