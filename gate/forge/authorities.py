"""The certificate authorities by which a forge's server is trusted.

requests trusts only the public ones that come with it, and a company's own server is often signed by none of those.
"""

import atexit
import os
import re
import ssl
import tempfile
from functools import cache
from pathlib import Path

from requests.utils import DEFAULT_CA_BUNDLE_PATH

from gate.forge.interface import ForgeError

# Each of these takes the place of all others, as it does for requests and curl.
_REPLACING = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
# How OpenSSL, GitLab's runner and GitHub's runner are told of an authority.
_ADDING = ("SSL_CERT_FILE", "CI_SERVER_TLS_CA_FILE", "NODE_EXTRA_CA_CERTS")
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def trusted_authorities(server: str) -> str | bool:
    """Return what to give requests as `verify`: the public authorities, the system's own and the runner's."""
    if server.lower().startswith("http://"):
        return True
    if not server.lower().startswith("https://"):
        raise ForgeError("the forge's address does not start with https://. Correct GITHUB_API_URL or CI_SERVER_URL.")
    for name in filter(os.getenv, _REPLACING):
        if not Path(os.environ[name]).exists():
            raise ForgeError(f"{name} names a file that does not exist. Correct it, or unset it.")
        return os.environ[name]
    system = ssl.get_default_verify_paths()
    files = DEFAULT_CA_BUNDLE_PATH, system.openssl_cafile, f"{system.openssl_capath}/ca-certificates.crt"
    return _bundle(*files, *filter(None, map(os.getenv, _ADDING)))


@cache
def _bundle(*files: str) -> str:
    """Return the path of one file with the certificates of all these. PyGithub takes nothing but a path."""
    readable = (Path(file) for file in files if os.access(file, os.R_OK))
    texts = (file.read_text("ascii", "ignore") for file in readable if file.is_file())
    with tempfile.NamedTemporaryFile("w", suffix=".pem", delete=False) as bundle:
        bundle.write("\n".join(dict.fromkeys(found for text in texts for found in _CERTIFICATE.findall(text))))
    atexit.register(Path(bundle.name).unlink, missing_ok=True)
    return bundle.name
