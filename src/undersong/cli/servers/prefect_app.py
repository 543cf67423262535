"""Serve Prefect's API on an inherited socket. An ephemeral server runs no scheduler."""

import gc
import socket
import sys
from pathlib import Path

if __name__ == "__main__":
    gc.disable()  # collecting while thousands of classes load takes a third of the start-up
    import uvicorn
    from prefect.server.api.server import create_app

    class Server(uvicorn.Server):
        async def main_loop(self) -> None:
            Path(sys.argv[3]).touch()  # start-up is over, so the database is whole
            await super().main_loop()

    app = create_app(ephemeral=sys.argv[2] != "scheduling", final=True)
    gc.freeze()
    gc.enable()
    server = Server(uvicorn.Config(app, log_level="error", lifespan="on"))
    server.run([socket.socket(fileno=int(sys.argv[1]))])
