"""collect goes through a list's pages and scrolls, and says when it stops short."""

import json

import pytest

from sira import Browser, SetupError, create_sira, export, replay
from sira.runtime import collecting as limits
from support.collecting import collecting, column
from support.model import FakeModel, do
from support.site import Reply, redirect

NAMES = [f"Item {n}" for n in range(12)]
HEAD = "<!doctype html><table><thead><tr><th>Name<th>Size</thead><tbody id=rows>"
DRAW = "const line = (name) => `<tr style='height:200px'><td>${name}<td>7`; const names = " + json.dumps(NAMES) + ";"


@pytest.fixture(scope="module")
def agent():
    with collecting(allowed_domains=["127.0.0.1"]) as collector:
        yield collector


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(limits, "_PATIENCE_SECONDS", 0.3)


def rows(names):
    return HEAD + "".join(f"<tr><td>{name}<td>7" for name in names) + "</table>"


def paged(pager, names=NAMES):
    def page(hit):
        number = int((hit.form or hit.query).get("page", 1))
        return rows(names[4 * number - 4 : 4 * number]) + pager(number)

    return page


def onward(number):
    return f"<p>{4 * number - 3}–{4 * number} of 12</p>" + f"<a href='?page={number + 1}'>Next</a>" * (number < 3)


PAGERS = {
    "numbers": lambda at: (
        "<div>"
        + " ".join(f"<b>{n}</b>" if n == at else f"<a href='?page={n}'>{n}</a>" for n in (1, 2, 3))
        + "</div><div>Per page: <a href='?per=25'>25</a> <a href='?per=50'>50</a></div>"
    ),
    "arrows": lambda at: (
        "<div class=pagination>"
        + "<a href='?page=1'>«</a> <a href='?page=1'>‹</a>" * (at > 1)
        + f"<a href='?page={at + 1}'>›</a> <a href='?page=3'>»</a>" * (at < 3)
    ),
    "post": lambda at: "".join(
        f"<form method=post><input type=hidden name=page value={to}><button>{name}</button></form>"
        for name, to in (("Previous page", at - 1), ("Next page", at + 1))
        if 1 <= to <= 3
    ),
}


@pytest.mark.parametrize("kind", PAGERS)
def test_it_reads_every_page_from_the_first_as_one_step(agent, site, kind):
    site["/"] = paged(PAGERS[kind])
    found = agent.collect(site.url("/?page=2"))
    assert (column(found, "Name"), found.shortfall) == (NAMES, "")
    assert kind == "post" or column(found, "page")[3:5] == [site.url("/?page=1"), site.url("/?page=2")]
    assert agent.step.number == 2


@pytest.mark.heavy
@pytest.mark.parametrize("link", ["<a rel=next href=/{}>Go on</a>", "<a href=/{}>Next</a>"])
def test_a_page_may_have_a_path_of_its_own(agent, site, link):
    for number, path in enumerate(["/", "/1", "/2"], start=1):
        site[path] = rows(NAMES[4 * number - 4 : 4 * number]) + link.format(number) * (number < 3)
    assert column(agent.collect(site.url("/")), "Name") == NAMES


SCRIPTED = {
    "slow icons": """</table><div><button aria-label="Go to next page" id=next>
        <svg width=9 height=9></svg></button></div>
        <script>DRAW let at = 0;
        const draw = () => { rows.innerHTML = names.slice(at, at += 4).map(line).join("");
          next.disabled = at > 8 };
        draw(); next.onclick = () => { rows.innerHTML = ""; setTimeout(draw, 200) }</script>""",
    "load more": """</table><button id=more>Load more</button><script>DRAW let to = 0;
        (more.onclick = () => { rows.innerHTML = names.slice(0, to += 4).map(line).join("");
          more.hidden = to > 8 })()</script>""",
    "endless": """</table><p id=end>.</p><footer style="height:3000px"></footer><script>DRAW let at = 0;
        const add = () => rows.insertAdjacentHTML("beforeend", names.slice(at, at += 4).map(line).join("")); add();
        new IntersectionObserver(([one]) => one.isIntersecting && fetch("/").then(add)).observe(end)</script>""",
}


@pytest.mark.parametrize("kind", SCRIPTED)
def test_it_reads_what_a_script_draws(agent, site, kind):
    site["/"] = HEAD + SCRIPTED[kind].replace("DRAW", DRAW)
    found = agent.collect(site.url("/"))
    assert (column(found, "Name"), found.shortfall) == (NAMES, "")


def test_a_virtual_list_keeps_rows_that_are_truly_alike(agent, site):
    names = [f"Item {n // 3 if n < 30 else 'same' if n < 60 else n}" for n in range(80)]
    site[
        "/"
    ] = f"""<div id=view style="height:300px; overflow:auto"><div id=all style="height:2400px; position:relative">
        </div></div><script>const names = {json.dumps(names)};
        for (let n = 0; n < 12; n++) all.insertAdjacentHTML("beforeend",
          "<div class=line style='position:absolute; height:30px'>" +
          "<h4 style='display:inline'></h4> <span class=size>7</span></div>");
        (view.onscroll = () => {{ const first = Math.min(68, Math.floor(view.scrollTop / 30));
          for (let n = first; n < first + 12; n++) {{ const row = all.children[n % 12];
            row.style.top = 30 * n + "px"; row.firstChild.textContent = names[n] }} }})();
        view.scrollTop = 900</script>"""
    assert column(agent.collect(site.url("/")), "title") == names


@pytest.mark.heavy
def test_a_row_that_two_pages_show_is_one_and_twins_are_two(agent, site):
    linked = [f"<a href='/{n}'>Item {n}</a>" for n in (0, 1, 2, 3, 3, 4, 5, 6, 7)]
    site["/"] = paged(PAGERS["numbers"], linked)
    found = agent.collect(site.url("/"))
    assert column(found, "Name") == NAMES[:8] and "1 that a later page showed again" in found.about
    twins = [*NAMES[:4], *NAMES[3:11]]
    site["/"] = paged(onward, twins)
    found = agent.collect(site.url("/"))
    assert column(found, "Name") == twins and "as many as the page's own total" in found.about


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("third", "reason"),
    [
        (Reply("Broken", 500), "HTTP 500"),
        ("<h1>Too many requests</h1>", "Too many requests"),
        (redirect("/login"), "the session has ended"),
        (redirect("http://localhost:{port}/"), "blocked"),
        (rows(NAMES[:4]) + onward(1), "led back to a page that was read"),
    ],
)
def test_it_keeps_its_rows_and_says_why_it_stopped(agent, site, third, reason):
    if isinstance(third, Reply) and "Location" in third.headers:
        third = redirect(third.headers["Location"].format(port=site.origin.rpartition(":")[2]))
    site["/login"] = "<form><input name=user><input type=password></form>"
    site["/"] = lambda hit: third if hit.query.get("page") == "3" else paged(onward)(hit)
    found = agent.collect(site.url("/"))
    assert column(found, "Name") == NAMES[:8]
    assert reason in found.shortfall and "own total is 12" in found.shortfall


@pytest.mark.heavy
def test_a_first_page_that_fails_leaves_the_later_ones(agent, site):
    site["/"] = lambda hit: Reply("Broken", 500) if hit.query["page"] == "1" else paged(PAGERS["numbers"])(hit)
    found = agent.collect(site.url("/?page=2"))
    assert column(found, "Name") == NAMES[4:] and "earlier pages were not read" in found.shortfall


@pytest.mark.heavy
def test_a_next_link_that_never_goes_ends_at_the_first_empty_page(agent, site):
    site["/"] = paged(lambda at: f"<a href='?page={at + 1}'>Next</a>", NAMES[:5])
    found = agent.collect(site.url("/"))
    assert (column(found, "Name"), found.shortfall) == (NAMES[:5], "")


def test_a_feed_without_an_end_stops_at_the_limit(agent, site, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOADS", 2)
    site["/"] = HEAD + SCRIPTED["endless"].replace("DRAW", DRAW).replace(
        "names.slice(at, at += 4)", "[at++, at++, at++, at++]"
    )
    found = agent.collect(site.url("/"))
    assert column(found, "Name")[:12] == [str(n) for n in range(12)] and "still growing" in found.shortfall


def test_a_write_that_scrolling_sets_off_is_never_sent(agent, site):
    archive = "<script>onscroll = () => fetch('/archive', {method: 'DELETE'})</script>"
    site["/"] = f"{rows(NAMES[:4])}<p style='height:2000px'></p>{archive}"
    found = agent.collect(site.url("/"))
    assert (column(found, "Name"), site.sent("/archive")) == (NAMES[:4], [])
    assert "/archive" in found.shortfall and "not sent" in found.shortfall


def test_what_only_looks_like_its_pager_is_not_pressed(agent, site):
    press = "onclick=\"fetch('/pressed')\""
    buttons = f"<button {press}>Next</button> <button {press}>Show more</button>"
    site["/issues/7"] = f"""<div><a href=/issues/6>« Previous</a> <a href=/issues/8>Next »</a></div>
        <section>{rows(f"{name} {buttons}" for name in NAMES)}</section>
        <section>{rows(NAMES[:2])}<div class=pager><button {press}>Next</button></div></section>"""
    found = agent.collect(site.url("/issues/7"))
    assert column(found, "Name") == NAMES and "'Next »' seems to lead to something else" in found.shortfall
    assert {hit.path for hit in site.hits} == {"/issues/7"}


@pytest.mark.heavy
def test_paging_counts_against_the_page_loads(site):
    site["/"] = paged(onward)
    with collecting({"max_page_loads": 2, "read_only": True}) as agent:
        found = agent.collect(site.url("/"), do("collect"))
    assert column(found, "Name") == NAMES[:8] and "limit of 2 page loads" in found.shortfall


@pytest.mark.heavy
def test_a_run_that_collected_is_replayed_on_the_rows_of_today(site):
    def policy(request):
        return do("finish", "Here they are.", [], "t1") if "made t1" in str(request.body) else do("collect")

    site["/"] = paged(onward)
    with FakeModel(policy=policy) as model:
        first = create_sira(model.chat(), Browser(site.url("/"))).invoke({"messages": "List the items."})["result"]
        site["/"] = paged(onward, NAMES[::-1])
        again = replay(first.run_dir, model.chat(), Browser(site.url("/")))
    assert [[row["Name"] for row in result.rows] for result in (first, again)] == [NAMES, NAMES[::-1]]
    with pytest.raises(SetupError, match="it used collect"):
        export(first)
