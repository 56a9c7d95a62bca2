import os

os.getenv("EXCLUDED")
