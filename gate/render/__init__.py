"""Turns results into text for people and programs, with one file for each format."""
