"""Serve Prefect's API on an inherited socket. An ephemeral server runs no scheduler."""

import gc
import socket
import sys

if __name__ == "__main__":
    gc.disable()  # collecting while thousands of classes load takes a third of the start-up
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=sys.argv[2] != "scheduling", final=True)
    gc.freeze()
    gc.enable()
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on"))
    server.run([socket.socket(fileno=int(sys.argv[1]))])
