"""Chromium's command line, and the preferences of a new profile."""

import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from ....errors import SetupError
from ..options import Options

_NOWHERE = "http://127.0.0.1:0"  # for services that no flag turns off: Chromium never connects to port 0
# A BrowserProfile's own arguments may overrule these.
_DEFAULTS = (
    "--profile-directory=Default",
    "--disable-blink-features=AutomationControlled",
    "--log-level=2",
)
_NO_CALLS_HOME = (
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-sync",
    "--metrics-recording-only",
    "--no-pings",
    f"--gaia-url={_NOWHERE}",
    f"--gcm-checkin-url={_NOWHERE}",
    f"--component-updater=url-source={_NOWHERE}",
)
_NOTHING_OF_ITS_OWN = (
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-service-autorun",
    "--noerrdialogs",
    "--hide-crash-restore-bubble",
    "--disable-search-engine-choice-screen",
    "--disable-infobars",
    "--disable-hang-monitor",
    "--disable-print-preview",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    "--disable-speech-api",
    "--disable-speech-synthesis-api",
    "--mute-audio",
)
_EVERY_TAB_AT_FULL_SPEED = (
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-smooth-scrolling",
    "--allow-pre-commit-input",
)
_DRIVEN = (
    "--remote-debugging-port=0",
    "--window-size=1280,940",
    "--window-position=0,0",
    "--disable-auto-reload",
    "--disable-back-forward-cache",  # a page that comes back from it announces no load
    "--disable-popup-blocking",
    "--disable-dev-shm-usage",  # a container's shared memory is small,
    "--no-xshm",  # and its X server cannot see it
    # Headless Chromium reports no pointer, so pages would serve their touch variants.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
)
_FEATURES_OFF = (
    # These send requests that no page asked for.
    *("AcceptCHFrame", "AimEnabled", "AutofillServerCommunication", "CertificateTransparencyComponentUpdater"),
    *("CrashReporting", "DialMediaRouteProvider", "HttpsUpgrades", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch", "Prerender2", "Translate"),
    # These hide a page's state, or keep it from the protocol.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "BackForwardCache", "CalculateNativeWinOcclusion"),
    *("DestroyProfileOnBrowserClose", "OverscrollHistoryNavigation", "PaintHolding"),
    *("ProcessPerSiteUpToMainFrameThreshold", "ThirdPartyStoragePartitioning"),
    # These start processes or draw prompts that nobody sees.
    *("GlobalMediaControls", "InitialWebUI", "LensOverlay", "PrivacySandboxSettings4"),
    *("SpareRendererForSitePerProcess", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup", "WebUIReloadButton"),
)
_OFF = "--disable-features="
_NEVER = ("--disable-prompt-on-repost", "--user-data-dir", _OFF)  # the first would repeat a POST without asking
# With no sandbox, a process for each site protects nothing.
WITHOUT_SANDBOX = ("--no-sandbox", "--disable-site-isolation-trials")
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
    """Of a flag that is given twice, Chromium takes the last."""
    also_off = [flag.removeprefix(_OFF) for flag in options.flags if flag.startswith(_OFF)]
    flags: list[str] = [*_DEFAULTS, *(flag for flag in options.flags if not flag.startswith(_NEVER))]
    flags += [*_NO_CALLS_HOME, *_NOTHING_OF_ITS_OWN, *_EVERY_TAB_AT_FULL_SPEED, *_DRIVEN]
    flags.append(_OFF + ",".join([*_FEATURES_OFF, *also_off]))
    if options.headless:
        flags += ["--headless=new", "--disable-gpu"]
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
