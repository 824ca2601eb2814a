"""Logging the agent's browser in before its turn, so that it never sees the password."""

import json
import time
from contextlib import suppress

from ...errors import SetupError
from ..suite import Page, ScriptError

_PASSWORD_FIELD = "[...document.querySelectorAll('form input[type=password]')].find(field => field.offsetParent)"
_SUBMIT = f"""((user, password) => {{
  const secret = {_PASSWORD_FIELD};
  const name = [...secret.form.elements].find(field => ["text", "email"].includes(field.type) && field.offsetParent);
  for (const [field, value] of [[name, user], [secret, password]]) {{
    field.value = value;
    field.dispatchEvent(new Event("input", {{bubbles: true}}));
  }}
  window.loginPending = true;
  setTimeout(() => secret.form.requestSubmit());
}})(%s, %s)"""
_WAIT_SECONDS = 60


def log_in(page: Page, url: str, user: str, password: str) -> None:
    page.open(url)
    try:
        page.evaluate(_SUBMIT % (json.dumps(user), json.dumps(password)))
    except ScriptError:
        raise SetupError(f"There is no login form at {url}.") from None
    deadline = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(ScriptError):  # there is no page to ask while the next one loads
            if page.evaluate("!window.loginPending && document.readyState === 'complete'"):
                if page.evaluate(f"!{_PASSWORD_FIELD}"):
                    return
                break
        time.sleep(0.05)
    raise SetupError(f"{url} did not accept the login of {user}.")
