"""Proxies and private certificate authorities, with real TLS on loopback."""

import ipaddress
import select
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from judge_hook import judge
from tests.providers.vendors import CASE, Vendor


def self_signed(path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return str(path)


@pytest.fixture
def private(monkeypatch, tmp_path):
    """A vendor behind a certificate that no public authority signed."""
    server = Vendor("anthropic")
    server.certificate = self_signed(tmp_path / "private.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server.certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    for name, value in (server.variables | {"JUDGE_MODEL": "anthropic"}).items():
        monkeypatch.setenv(name, value.replace("http:", "https:"))
    with server:
        yield server


class Tunnel(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.seen.append((self.path, self.headers["Proxy-Authorization"]))
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far:
            self.send_response(200)
            self.end_headers()
            other = {self.connection: far, far: self.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("HTTPS_PROXY", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://dev:password@127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_authority(private, monkeypatch, variable):
    monkeypatch.setenv(variable, private.certificate)
    assert judge(CASE).verdict == "accept"


def test_an_unknown_authority_gets_no_code(private):
    outcome = judge(CASE)
    assert (outcome.reasons, outcome.usage.calls, private.requests) == (["provider_error"], 1, [])
    assert "set REQUESTS_CA_BUNDLE" in outcome.rounds[0].fault.message


def test_a_missing_bundle_is_named(private, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "absent.pem")
    assert "absent.pem" in judge(CASE).rounds[0].fault.message


@pytest.mark.parametrize("exempt", ["", "127.0.0.1"])
def test_a_proxy(private, proxy, monkeypatch, exempt):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", private.certificate)
    monkeypatch.setenv("NO_PROXY", exempt)
    assert judge(CASE).verdict == "accept"
    assert proxy.seen == ([] if exempt else [(f"127.0.0.1:{private.server_port}", "Basic ZGV2OnBhc3N3b3Jk")])


def test_a_dead_proxy_is_blamed_without_its_password(private, proxy):
    proxy.shutdown()
    proxy.server_close()
    message = judge(CASE).rounds[0].fault.message
    assert ("through the proxy" in message, "password" in message) == (True, False)


def test_a_plain_server_on_this_machine_is_asked_directly(vendor, proxy):
    vendor("ollama")
    assert judge(CASE, model="ollama").verdict == "accept"
