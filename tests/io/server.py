"""A web server on the loopback address, which answers from a dictionary."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def serving(pages):
    """Yield the server's address, and the list of paths asked for.

    A page is bytes, a status, "cut" for a body that stops short, or a list of these in turn.
    """
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            page = pages.get(self.path, 404)
            page = page.pop(0) if isinstance(page, list) else page
            body = page if isinstance(page, bytes) else b"partial"
            self.send_response(page if isinstance(page, int) else 200)
            self.send_header("Content-Length", str(len(body) + (100 if page == "cut" else 0)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
