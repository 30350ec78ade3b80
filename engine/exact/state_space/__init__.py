"""The one model of a series: level, trend, seasons, steps, turns, outliers and correlated noise."""
