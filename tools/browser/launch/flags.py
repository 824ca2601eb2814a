"""Chromium's command line, and the preferences of a new profile."""

import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from ....errors import SetupError
from ..options import Options

_NOWHERE = "http://127.0.0.1:0"  # for services that no flag turns off: Chromium never connects to port 0
_FLAGS = (
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--disable-auto-reload",
    "--disable-smooth-scrolling",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    "--mute-audio",
    # Headless Chromium reports no pointer, so pages would serve their touch variants.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    f"--gaia-url={_NOWHERE}",
    f"--gcm-checkin-url={_NOWHERE}",
    f"--component-updater=url-source={_NOWHERE}",
    "--disable-features=NetworkTimeServiceQuerying,Prerender2,PreconnectToSearch,AimEnabled,"
    "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
)
_MOCK_KEYCHAIN = ("--password-store=basic", "--use-mock-keychain")
PREFERENCES: dict[str, object] = {
    "sira": {"keychain": "system"},
    "plugins": {"always_open_pdf_externally": True},  # the viewer shows nothing that can be read
    "net": {"network_prediction_options": 2},
    "credentials_enable_service": False,
    "profile": {"password_manager_leak_detection": False, "cookie_controls_mode": 0},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "safebrowsing": {"enabled": False},
    "search": {"suggest_enabled": False},
    "browser": {"enable_spellchecking": False},
    "spellcheck": {"dictionaries": [], "dictionary": ""},
    "alternate_error_pages": {"enabled": False},
}


def flags_for(options: Options) -> list[str]:
    flags: list[str] = [*options.flags, *_FLAGS, *(["--disable-gpu"] if options.headless else [])]
    # Chromium deletes the cookies that it cannot decrypt, so a kept profile gets the key that it was made with.
    if not options.profile or _has_mock_key(options.profile):
        flags += _MOCK_KEYCHAIN
    if options.proxy:
        flags += [f"--proxy-server={options.proxy.server}", "--proxy-bypass-list=<-loopback>"]
    if options.allowlist.is_limited:
        if any(flag.startswith("--host-resolver-rules") for flag in options.flags):
            raise SetupError("The BrowserProfile's --host-resolver-rules cannot be combined with allowed domains.")
        # Sockets and preconnects pass no request filter, but they must resolve a name.
        named = [url if "://" in url else f"//{url}" for scheme, url in getproxies().items() if scheme != "no"]
        proxies = [options.proxy.host] if options.proxy else [urlsplit(url).hostname for url in named]
        rules = [*options.allowlist.resolver_rules(), *(f"EXCLUDE {host}" for host in proxies)]
        flags.append(f"--host-resolver-rules={', '.join(rules)}, MAP * ~NOTFOUND")
    return flags


def _has_mock_key(profile: Path) -> bool:
    """The first release made its profiles with the mock keychain, and another key may not open their cookies."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads((profile / "Default" / "Preferences").read_bytes())
        is_ours = (
            stored["plugins"]["always_open_pdf_externally"]
            and stored["profile"]["password_manager_leak_detection"] is False
            and stored["alternate_error_pages"]["enabled"] is False
        )
        return is_ours and "sira" not in stored
    return False
