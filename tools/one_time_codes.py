"""Secrets that are keys for time-based codes (RFC 6238)."""

import hashlib
import re
from urllib.parse import parse_qsl

import pyotp

from ..errors import SetupError

_DIGESTS = {"sha1": hashlib.sha1, "sha256": hashlib.sha256, "sha512": hashlib.sha512}


def code_maker(name: str, value: str) -> pyotp.TOTP | None:
    """None unless the value is `totp:KEY`, or the `otpauth://` address that a QR code holds."""
    scheme, colon, rest = value.strip().partition(":")
    if not colon or scheme.lower() not in ("totp", "otpauth"):
        return None
    try:
        if scheme.lower() == "totp":
            return _checked({"secret": rest})
        if rest.lower().startswith("//totp"):
            # pyotp's own parser refuses the extra fields and mismatched issuers that real sites write.
            return _checked(dict(parse_qsl(rest.partition("?")[2])))
    except (ValueError, KeyError):
        pass
    raise SetupError(
        f"The secret {name} is not a usable TOTP key: write totp:KEY with the key in Base32, or otpauth://totp/..."
    )


def _checked(fields: dict[str, str]) -> pyotp.TOTP:
    key, digits, period = fields["secret"], int(fields.get("digits", 6)), int(fields.get("period", 30))
    digest = _DIGESTS[fields.get("algorithm", "sha1").lower()]
    maker = pyotp.TOTP(re.sub(r"[\s=-]", "", key), digits, digest, interval=period)
    if not maker.byte_secret() or digits < 6 or period < 1:
        raise ValueError
    return maker
