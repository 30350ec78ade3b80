"""What do earlier results say together?"""
