"""Measurements that are not plainly normal: skewed, of no standard shape, or partly below a detection limit."""
