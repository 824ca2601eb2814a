"""A reading that recalls unchanged blocks equals a full one, whatever has happened to the page."""

import random

import pytest

from sira.tools.browser.acting import pointer
from sira.tools.browser.seeing.camera import Camera
from sira.tools.browser.seeing.text import page_text
from sira.tools.loop import wait
from sira.tools.secrets import Vault
from support.browser import driven
from support.site import Reply

STYLE = """<style id=main>
  body { margin: 0 } .off, .dim .note, .flag + .row .note, .mark ~ .last .note { display: none }
  .row:has(.pick:checked) .note, .row:focus-within .tip, .row:hover .tip, :target .note { visibility: hidden }
  body:has(#master:checked) .far, .list li:nth-child(3) b, .slot:empty + .note, input:invalid + .note { display: none }
  .row { & input:placeholder-shown + .tip { font-size: 0 } }
  .md\\:wide:hover .note { display: none } .note { color: var(--ink, black) }
  .row .tools { display: none } .row:hover .tools { display: inline }
  .tagged::after { content: " tagged " attr(title) } .hand { cursor: pointer } .up { order: -1 }
  .slow { transition: visibility 900s } .faded { visibility: hidden } .clip { overflow: auto; max-height: 15vw }
  #frame { width: 600px } .box { container-type: inline-size }
  @container (width < 300px) { .box .note { display: none } }
  @media (width < 900px) { .wide { display: none } } @media (prefers-reduced-motion) { .tip { display: none } }
</style><style id=edited>.note { display: inline } @media screen { .tip { opacity: 1 } }</style>
<style id=added></style>"""

BLOCKS = [
    "<div class=row id=r{n}>Row {n} <span class=note>note</span> <a href='?{n}'>Open <b>{n}</b></a></div>",
    "<div class=row><input type=checkbox class=pick id=c{n}> <span class=note>picked {n}</span></div>",
    "<p><label for=c1>Label {n}</label> <span class=far>far</span> <span class=wide>wide</span></p>",
    "<div class=row>Size <input placeholder=Size id=f{n}><span class=tip>tip {n}</span></div>",
    "<div><input aria-label=Code pattern=a.*><span class=note>valid</span> <input type=submit></div>",
    "<div class=row><button aria-labelledby=name>x</button><button>Go <i class=note>on</i></button></div>",
    "<div class=row>Post {n} <span class=tools><a href=#e>Edit</a></span></div>",
    "<ul class=list><li><b>One</b> a<li><b>Two</b> b<li><b>Three</b> <button>Do</button></ul>",
    "<ol><li>First<li>Second <p>more</p></ol>",
    "<table><tr><th>Name<th>Act<tr><td><div>Tea {n}</div><td><div><button>Buy</button></div></table>",
    "<h2><div>Part {n}</div></h2><p><a href=/p>Link <span class=note>in part</span></a></p>",
    "<div style='display:flex'><div>Left</div><div>Right <span class=slow>slow</span></div></div>",
    "<div class=clip><p>Top</p><p><a href=/in>Inner</a></p><p>Low</p><p>Lower</p></div>",
    "<details><summary>More</summary><p>Inside <a href=/d>details</a></p></details>",
    "<fieldset><legend>Set</legend><p><select><option>A<option>B</select><textarea>t</textarea></p></fieldset>",
    "<div class=box><p><span class=note>roomy</span> box</p></div>",
    "<div class=host><p>Light <span class=note>child</span></p></div>",
    "<div class=md:wide><span class=slot></span><span class=note>filled</span> <span>plain</span></div>",
    "<div><button aria-label=Icon style='all:unset;display:block;height:2vh;width:calc(100% - 400px)'></button></div>",
    "<div><svg width=25% height=130><rect width=9 height=9 aria-label=bar /></svg></div>",
    "<div style='overflow:hidden;width:calc(100% - 400px)'>Squeezed {n}</div>",
    "<div contenteditable><p>Draft <b>{n}</b></p></div>",
    "<div role=grid><div role=row><div role=gridcell><p>Cell {n}</p></div></div></div>",
    "<p class=error>Bad value {n}</p><pre><code><span>let</span> x</code></pre>",
    "<div><div role=button>Every <input value=2 aria-label=n> days</div></div>",
    "<div class='row last'><span class=note>last</span> hunter-2-secret <input value=hunter-2-secret></div>",
]

PAGE = """<title>Busy</title>{style}<input type=checkbox id=master><p id=name>Name</p>
<iframe srcdoc="<p>Framed <button>In</button></p>{framed}" height=60></iframe><div id=frame>{blocks}</div>
<div><dialog id=modal><p>Sure? <button>Yes</button></p></dialog></div><div><p popover id=pop>Popped</p></div>
<form id=order><input name=parentNode aria-label=Parent></form>
<script>
  let state = 1, roots = [], kept = [];
  const random = (n) => (state = (state * 48271) % 2147483647) % n;
  const any = (selector, root = document) => {{
    const all = root.querySelectorAll(selector);
    return all[random(all.length || 1)] ?? document.createElement("input");
  }};
  const block = () => any("#frame > *"), inner = () => any("#frame *"), plain = () => any(".note, .tip, p, td");
  const some = (selector, change) => document.querySelectorAll(selector).forEach((one) => random(2) && change(one));
</script>"""

CHANGES = [
    # The tree
    "plain().append(' more')",
    "some('.note', (one) => one.firstChild && (one.firstChild.data += '!'))",
    "kept.push(block()); kept.at(-1).remove()",
    "const one = kept.pop(); if (one) { one.querySelector('span')?.append('back'); block().after(one) }",
    "block().before(block().cloneNode(true))",
    "const one = block(); any('#frame > .row').after(one)",
    "some('.list', (one) => one.prepend(one.lastChild.cloneNode(true)))",
    "some('ol', (one) => one.prepend(document.createElement('li')))",
    "some('.slot', (one) => (one.textContent = one.textContent ? '' : 'x'))",
    "some('h2 div', (one) => one.append(' b'))",
    "some('.row', (one) => one.before(document.createElement('hr')))",
    "some('hr', (one) => one.remove())",
    "order.append('Note')",
    # Attributes and classes, near and far
    *(f"block().classList.toggle('{name}')" for name in ("off", "dim", "flag", "mark", "hand", "row")),
    *(f"some('.note, .slow', (one) => one.classList.toggle('{name}'))" for name in ("tagged", "faded")),
    "some('[style*=flex] > :last-child', (one) => one.classList.toggle('up'))",
    "frame.classList.toggle('dim')",
    "block().style.setProperty('--ink', 'transparent')",
    *(f"inner().toggleAttribute('{name}')" for name in ("hidden", "inert")),
    "some('fieldset', (one) => (one.disabled = !one.disabled))",
    "some('details', (one) => (one.open = !one.open))",
    "block().setAttribute('role', ['navigation', 'alert', 'button', 'heading', 'row'][random(5)])",
    # Names from elsewhere
    "document.getElementById('name').append(' too')",
    "some('label', (one) => (one.htmlFor = any('input[id]').id))",
    "some('.pick', (one) => (one.id = any('label').htmlFor))",
    "some('#frame a', (one) => one.setAttribute('aria-owns', 'name'))",
    # Properties
    "some('#frame input:not([type]), textarea', (one) => (one.value = ['', 'abc', 'xyz'][random(3)]))",
    "some('.pick', (one) => (one.checked = !one.checked))",
    "some('.pick', (one) => (one.indeterminate = !one.indeterminate))",
    "master.checked = !master.checked",
    "some('select', (one) => (one.selectedIndex = random(2)))",
    "any('.row input').focus()",
    "plain().onclick = () => {}",
    "plain().onmousedown = () => {}",
    "plain().addEventListener('mouseenter', () => {})",
    "plain().__reactProps$x = { onMouseDown() {} }",
    "document.onclick = document.onclick ? null : (event) => event.target.closest('.far')",
    "location.hash = any('.row[id]').id",
    "history.pushState(null, '', '/' + random(99) + '/')",
    # Style sheets
    "added.sheet.cssRules.length ? added.sheet.deleteRule(0) : added.sheet.insertRule('.far { display: none }')",
    "main.sheet.deleteRule(0); main.sheet.insertRule(`.wide { font-size: ${random(2) * 16}px }`)",
    "(window.rule ??= edited.sheet.cssRules[0]).style.visibility = rule.style.visibility ? '' : 'hidden'",
    "edited.sheet.cssRules[1].cssRules[0].style.opacity = 0",
    "edited.sheet.cssRules[0].selectorText = '.far'",
    "main.sheet.disabled = !random(4)",
    "const one = new CSSStyleSheet(); one.replaceSync('b { display: none }'); document.adoptedStyleSheets = [one]",
    "document.adoptedStyleSheets[0]?.replaceSync('i { display: none }')",
    # Animations
    "plain().animate({ visibility: ['hidden', 'hidden'] }, 900000)",
    "document.getAnimations().forEach((one) => one.finish())",
    # Layout, scrolling and overlays
    "frame.style.width = [200, 600, 1000][random(3)] + 'px'",
    "document.body.style.width = [250, 700][random(2)] + 'px'",
    "document.getElementById('name').style.height = random(900) + 'px'",
    "scrollTo(0, random(4000))",
    "some('.clip', (one) => (one.scrollTop = random(90)))",
    "modal.open ? modal.close() : modal.showModal()",
    "pop.togglePopover()",
    "block().style.cssText = 'position:fixed;top:0;left:0;width:50%;height:40%;z-index:2;background:white'",
    # Shadow roots and frames
    "const one = any('.host'); if (one.matches('.host') && !one.done) { one.done = true;"
    " roots.push(one.attachShadow({ mode: random(2) ? 'open' : 'closed' }));"
    " roots.at(-1).innerHTML = '<slot></slot>' }",
    "roots.forEach((root) => (root.innerHTML = `<p>S${random(9)}</p><slot style='font-size:${random(2)}em'></slot>`))",
    "any('p', frames[0].document).append(' framed')",
    "frames[0].scrollTo(0, random(2000))",
]


async def hover(tab, chance):
    await pointer.hover(tab, pointer.Point(chance.randrange(200), chance.randrange(700)))


async def resize(tab, chance):
    size = {"width": chance.choice([600, 1280]), "height": 800, "deviceScaleFactor": 1, "mobile": False}
    await tab.send("Emulation.setDeviceMetricsOverride", **size)


async def change_media(tab, chance):
    feature = {"name": "prefers-reduced-motion", "value": chance.choice(["reduce", "no-preference"])}
    await tab.send("Emulation.setEmulatedMedia", features=[feature])


def all_of(snapshot):
    facts = (snapshot.lines, snapshot.elements, snapshot.states, snapshot.marked, snapshot.alerts, snapshot.passages)
    return [*facts, page_text(snapshot, 3000)]


@pytest.fixture(scope="module")
def own_browser():
    """Its size and media are changed."""
    with driven() as driver:
        yield driver


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.heavy) for seed in (2, 3, 4))])
def test_reading_what_changed_equals_reading_all(own_browser, site, seed):
    page, chance = own_browser, random.Random(seed)
    page.site = site
    blocks = [block.format(n=n) for n, block in enumerate(BLOCKS * 3)]
    chance.shuffle(blocks)
    page.show(PAGE.format(style=STYLE, blocks="".join(blocks), framed="<p><b><i><u>x</u></i></b></p>" * 80))
    page.js(f"state = {seed}")
    session, tab = page.session, wait(page.session._tabs.current())
    vault = Vault({"KEY": "hunter-2-secret"} if seed % 2 else {}, site.url("/"))
    changes = [*CHANGES, *[hover] * 8, *[resize, change_media] * 2]

    async def read(camera):
        return await camera.take(tab, only_tab=True)

    async def hovered():
        return await session.evaluate("[...document.all].findLastIndex((one) => one.matches(':hover'))")

    async def play():
        camera, recalling, compared = Camera(vault), 0, 0
        await read(camera)
        for change in chance.sample(changes, len(changes)):
            await (change(tab, chance) if callable(change) else session.evaluate(f"{{ {change} }}; 0"))
            await tab.call("nextFrame")
            under_pointer = await hovered()
            again = await read(camera)
            facts = all_of(again)
            recalling += again.recalled > 350  # more than the frame holds
            if chance.random() < 0.15:
                continue  # so that some readings build on several before them
            whole = await read(camera := Camera(vault))
            assert whole.recalled == 0
            if await hovered() == under_pointer:  # the browser follows a layout shift with the pointer in its own time
                compared += 1
                for ours, right in zip(facts, all_of(whole), strict=True):
                    assert ours == right, change
        return recalling, compared

    recalling, compared = wait(play())
    assert recalling > len(changes) / 2 and compared > len(changes) / 2


def test_a_click_on_a_large_page_reads_little_of_it_again(page):
    rows = "".join(f"<p>Row {n} <a href=/{n}>Open</a></p>" for n in range(300))
    page.show(f"<style>p:hover a {{ color: red }}</style><p><button onclick=this.append('!')>Add</button></p>{rows}")
    page.do("click", "Add")
    before = page.see()
    assert "Add!!" in page.do("click", "Add!").summary
    assert page.session._camera.last.recalled >= 590
    assert page.see().elements[-1] is before.elements[-1]


def test_a_page_with_a_style_sheet_that_cannot_be_read_is_read_in_full(page, other_site):
    other_site["/far.css"] = Reply("input:checked ~ p { display: none }", headers={"Content-Type": "text/css"})
    page.show(
        f"<link rel=stylesheet href={other_site.url('/far.css')}><input type=checkbox id=hide>" + "<p>Row</p>" * 400
    )
    for is_hidden in (True, False, True):
        page.js(f"hide.checked = {str(is_hidden).lower()}")
        assert ("Row" not in page.see().text) == is_hidden


def test_a_rule_that_a_script_edits_in_place_is_seen(page):
    page.show("<style>p { color: black }</style>" + "<p>Row</p>" * 400)
    for edit in ("0", "window.look = document.styleSheets[0].cssRules[0].style; 0", "0", "0"):
        page.js(edit)
        assert "Row" in page.see().text
    assert page.session._camera.last.recalled == 400
    page.js("look.display = 'none'")
    assert "Row" not in page.see().text
