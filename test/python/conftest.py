import os

# No test reads or writes the user's cache.
os.environ["COTAN_CACHE_DIR"] = ""
