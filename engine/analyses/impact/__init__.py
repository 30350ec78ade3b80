"""Did it make a difference from this date?"""
