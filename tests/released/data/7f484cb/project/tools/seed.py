import os
import time

print(os.getenv("SEED_FILE"), time.time())
