import os
import random
import sys
import time
import urllib.request

import acme

PORT = os.environ["PORT"]
REGION = acme.config.get("REGION", "eu")
MODE = os.getenv("OLD_MODE")
COLOUR = os.getenv("SHOP_COLOUR", "red")
IN_CI = os.getenv("CI")
FORGOTTEN = os.getenv("FORGOTTEN")


def main(store, now=time.time):
    acme.Ledger().export("out/june")
    store.dump_orders("orders.json")
    urllib.request.urlopen("https://eu.api.example.org/v1")
    os.getenv(sys.argv[1] + "_KEY")  # portlint: assume env EU_KEY, US_KEY -- one for each region
    # portlint: assume hosts mirror.example.net -- the only mirror
    urllib.request.urlopen(sys.argv[2])
    os.mkdir(sys.argv[3])  # portlint: assume writes ./spool/ -- the unit file says so
    os.mkdir(sys.argv[4])  # portlint: allow fs.dynamic -- the user chooses the folder
    os.mkdir(sys.argv[5])
    return os.getenv(sys.argv[6]), random.random(), now()
