import os
import sys
import urllib.request

import acme

PORT = os.environ["PORT"]
COLOUR = os.getenv("SHOP_COLOUR", "red")
FORGOTTEN = os.getenv("FORGOTTEN")


def main():
    acme.show("https://help.example.org/start")
    acme.LedgerClient(zone="eu")
    acme.LedgerClient("dns:///rank.example.org:50051", token=os.getenv("RANKER", "none"))
    acme.archive("june", "zip")
    open("uploads/index.json", "w").close()
    os.getenv(sys.argv[1] + "_KEY")  # portlint: assume env EU_KEY, US_KEY -- one for each region
    # portlint: assume hosts mirror.example.net -- the only mirror
    urllib.request.urlopen(sys.argv[2])
    os.mkdir(sys.argv[3])  # portlint: allow fs.dynamic -- the user chooses the folder
    os.mkdir(sys.argv[4])
    return os.getenv(sys.argv[5])
