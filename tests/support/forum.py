"""A small forum behind a login, and tasks on it in WebArena's format."""

from support.site import Reply, redirect

LOGIN = """<form action=/search><input name=q aria-label=Search></form>
<form method=post action=/login><input name=user><input name=password type=password><button>Log in</button></form>"""
HOME = "<h1>Forum</h1><form method=post action=/post><label>Text <input name=text></label><button>Post</button></form>"


def open_forum(site, monkeypatch):
    for name, value in {"REDDIT": f"{site.origin}/", "REDDIT_USER": "ann", "REDDIT_PASSWORD": "sesame"}.items():
        monkeypatch.setenv(name, value)

    def log_in(hit):
        return redirect("/", Set_Cookie="user=ann") if hit.form == {"user": "ann", "password": "sesame"} else LOGIN

    def private(page):
        return lambda hit: page if "user=ann" in hit.headers.get("Cookie", "") else Reply("Log in first", 403)

    site["/login"] = log_in
    site["/"] = private(HOME)
    site["/post"] = private(redirect("/f/food/7/posted"))
    site["/f/food/7/posted"] = "<h1>Thank you</h1>"
    site["/f/food/7/"] = lambda hit: f"<p>Tea and coffee talk</p><p class=post>{site.sent('/post')[-1].form['text']}"


def arena_task(number, kinds, **checks):
    return {
        "sites": ["reddit"],
        "task_id": number,
        "require_login": True,
        "storage_state": "./.auth/reddit_state.json",
        "start_url": "__REDDIT__",
        "intent": "Post about tea",
        "eval": {"eval_types": kinds, "reference_answers": None, "reference_url": "", "program_html": [], **checks},
    }
