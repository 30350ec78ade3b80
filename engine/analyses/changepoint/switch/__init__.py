"""The classic single switch point: one step or none, in rows that are otherwise independent."""
