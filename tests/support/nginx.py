"""nginx in front of Laurel, with the settings that the manual gives."""

import getpass
import socket
import subprocess
from contextlib import contextmanager

from tests.support.manual import examples
from tests.support.ports import HOST, reserved_port
from tests.support.programs import find_program
from tests.support.server import wait_until

SCRATCH = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def documented_settings():
    (settings,) = examples("nginx", "operations")
    return settings


@contextmanager
def nginx_before(address, folder, settings=None):
    """Yields its address."""
    program = find_program("nginx", "/usr/sbin/nginx")
    port, settings = reserved_port(), settings or documented_settings()
    local = {
        "127.0.0.1:8000": address.removeprefix("http://"),
        "listen 80;": f"listen {HOST}:{port};",
        "/var/cache/laurel": str(folder / f"cache-{port}"),
    }
    for documented, here in local.items():
        assert documented in settings
        settings = settings.replace(documented, here)
    scratch = "".join(f"{name}_temp_path {name};" for name in SCRATCH)
    file = folder / "nginx.conf"
    file.write_text(
        f"daemon off; user {getpass.getuser()}; pid nginx.pid; worker_rlimit_nofile 8192;"
        f"events {{ worker_connections 4096; }} http {{ access_log off; {scratch} {settings} }}"
    )

    def is_listening():
        assert process.poll() is None, (folder / "nginx.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    with subprocess.Popen([program, "-p", folder, "-c", file, "-e", "nginx.log"]) as process:
        try:
            wait_until(is_listening, "nginx")
            yield f"http://{HOST}:{port}"
        finally:
            process.terminate()
