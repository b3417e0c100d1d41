"""Figures. Each is a table of points and curves, and a function that draws the table on given axes."""
