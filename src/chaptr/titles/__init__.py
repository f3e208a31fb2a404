"""Titles for chapters whose starts are known."""

from chaptr.titles.titling import Titles, check_titling, write_titles

__all__ = ["Titles", "check_titling", "write_titles"]
