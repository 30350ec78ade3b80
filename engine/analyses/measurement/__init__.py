"""What is the true average of some measurements?"""
