"""Runs a module as `python -m` does, but lets it bind and connect to 127.0.0.1 alone."""

import runpy
import sys


def refuse_other_hosts(event, arguments):
    if event in ("socket.bind", "socket.connect") and arguments[1][0] != "127.0.0.1":
        raise PermissionError(f"{event} {arguments[1]}: not loopback")


sys.addaudithook(refuse_other_hosts)
if __name__ == "__main__":  # a spawned process imports this file again
    sys.argv.pop(0)
    runpy.run_module(sys.argv[0], run_name="__main__")
