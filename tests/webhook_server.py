import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def webhook(*statuses):
    """Answers with `statuses`, then with 200; "429 3" asks for a pause of 3 s.

    Yields its address and the texts that it was sent.
    """
    received, answers = [], iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(
                json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
            )
            status, *wait = str(next(answers, 200)).split()
            self.send_response(int(status))
            for seconds in wait:
                self.send_header("Retry-After", seconds)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/s3cret", received
        finally:
            server.shutdown()
