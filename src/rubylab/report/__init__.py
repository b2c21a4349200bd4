"""Verdicts for people: tables for terminals and notebooks, and whole reports. Users' text stays text in all."""
