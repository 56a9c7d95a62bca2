import os

os.getenv("GENERATED")
