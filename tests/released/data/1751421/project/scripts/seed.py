import os

os.getenv("SEED_FILE")
