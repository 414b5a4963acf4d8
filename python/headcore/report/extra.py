"""Whether the optional packages that reports need are installed."""

from __future__ import annotations

from importlib.util import find_spec

INSTALL = "pip install matplotlib jinja2"


def has_extra() -> bool:
    """Whether matplotlib and Jinja2 can be imported."""
    return all(find_spec(name) for name in ("matplotlib", "jinja2"))


def require_extra() -> None:
    """Raise a ValueError that says what to install, unless it is installed."""
    if not has_extra():
        raise ValueError(
            f"a report needs headcore's 'report' extra: {INSTALL}. "
            "Tables alone do not: headcore report RESULTS --no-page --tables md"
        )
