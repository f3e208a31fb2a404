"""Fitting the title models."""
