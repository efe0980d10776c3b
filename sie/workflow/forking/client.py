"""Stands in for a job: `python -I -S client.py SOCKET COMMAND... SCRIPT`.

It lends its streams, folder and environment to a forked process, and exits as that does. If no
server takes the job, it runs the command. It starts for every job, so it imports next to nothing.
"""

import marshal
import os
import signal
import socket
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The job stops when this process is gone.
    address, *command = sys.argv[1:]
    with socket.socket(socket.AF_UNIX) as server, server.makefile("rb") as replies:
        try:
            server.connect(address)
            socket.send_fds(server, [b"."], [0, 1, 2])
            server.sendall(marshal.dumps((command[-1], os.getcwd(), dict(os.environ))))  # noqa: PTH109
            started = replies.read(1)
        except OSError:
            started = b""
        if started:
            status = replies.read(1)
            sys.exit(status[0] if status else "Error: The job was killed, perhaps for its memory.")
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
