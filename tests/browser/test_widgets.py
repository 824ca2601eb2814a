"""Controls that defeat agents in the field. Each test is judged by what the server received."""

from pathlib import Path

import pytest

from support.site import Reply

VENDOR = Path(__file__).with_name("vendor")


def submitted(page):
    (hit,) = page.site.sent("/done")
    return hit.form


@pytest.fixture(autouse=True)
def done(site):
    site["/done"] = "Thanks"


COMBOBOX = """<form method=post action=/done><input type=hidden name=city id=city>
    <input role=combobox aria-label=City aria-controls=list id=box><button>Send</button></form><script>
    box.onfocus = () => setTimeout(() => {
      document.querySelector("#list")?.remove();
      box.insertAdjacentHTML("afterend", `<ul id=list role=listbox><li role=option id=c1>Oslo<li role=option
          id=c2>Rome</ul>`);
      list.onclick = (event) => { city.value = event.target.id; box.value = event.target.innerText; list.remove() };
    }, 300)</script>"""


def test_combobox_whose_list_comes_after_focus(page):
    page.show(COMBOBOX)
    assert "Rome" in page.do("click", "City").summary
    page.do("click", "Rome")
    page.do("click", "Send")
    assert submitted(page) == {"city": "c2"}


def test_select_works_a_scripted_combobox(page):
    page.show(COMBOBOX)
    refused = page.act("select", "City", option="Paris")
    assert not refused.ok and "'Oslo', 'Rome'" in refused.error and page.find("City").value == ""
    page.do("select", "City", option="rome")
    page.do("click", "Send")
    assert submitted(page) == {"city": "c2"}


def test_autocomplete_that_needs_a_click_and_clears_on_blur(page):
    page.show("""<form method=post action=/done><input type=hidden name=id id=chosen><input aria-label=Town id=town>
        <div id=hints></div><button>Send</button></form><script>let timer;
        town.oninput = () => { clearTimeout(timer); timer = setTimeout(() => {
          hints.innerHTML = `<div data-id=1>Springfield Lakes</div><div data-id=2>Springfield</div>` }, 600) };
        town.onblur = () => { if (!chosen.value) town.value = "" };
        hints.addEventListener("click", (event) => { chosen.value = event.target.dataset.id; hints.innerHTML = "" })
        </script>""")
    page.do("type", "Town", text="Springf")
    page.do("click", "Springfield")
    page.do("click", "Send")
    assert submitted(page) == {"id": "2"}


def test_click_only_date_picker(page):
    page.show("""<form method=post action=/done><input name=day id=day aria-label=Day readonly>
          <button>Send</button></form>
        <div id=calendar></div><script>let month = 3;
        function draw() {
          calendar.innerHTML = `<span id=next class=next-month>›</span> Month ${month}<table
            id=days><tr><td>6<td>7<td>8</table>`;
          next.onclick = () => { month++; draw() };
          days.onclick = (event) => { day.value = `2030-0${month}-0${event.target.innerText}`;
            calendar.innerHTML = "" };
        }
        day.onclick = draw</script>""")
    refused = page.act("type", "Day", text="2030-04-07")
    assert not refused.ok and "read-only" in refused.error
    for name in ("Day", "›", "7", "Send"):
        page.do("click", name)
    assert submitted(page) == {"day": "2030-04-07"}


def test_react_state_follows_typing_and_clearing(page):
    for name in ("react", "react-dom"):
        script = (VENDOR / f"{name}.production.min.js").read_bytes()
        page.site[f"/{name}.js"] = Reply(script, headers={"Content-Type": "text/javascript"})
    page.show("""<div id=root></div><script src=/react.js></script><script src=/react-dom.js></script><script>
        const h = React.createElement;
        function App() {
          const [filter, setFilter] = React.useState("pe"), [day, setDay] = React.useState("");
          return h("div", null, h("input", {"aria-label": "Filter", value: filter, onChange: (e) =>
            setFilter(e.target.value)}),
            h("input", {"aria-label": "Day", type: "date", value: day, onChange: (e) => setDay(e.target.value)}),
            h("input", {"aria-label": "Frozen", value: "ice", onChange() {}}),
            h("p", null, ["apple", "pear", "plum"].filter((fruit) => fruit.includes(filter)).join()),
            h("div", {onClick: () => fetch("/state?" + new URLSearchParams({filter, day}))}, "Report"));
        }
        ReactDOM.createRoot(root).render(h(App))</script>""")
    assert page.names() == ["Filter", "Day", "Frozen", "Report"]
    page.do("type", "Filter", text="")
    page.do("type", "Day", text="2031-02-03")
    assert "apple,pear,plum" in page.see().text
    assert "did not stick" in page.act("type", "Frozen", text="water").error
    page.do("click", "Report")
    assert page.site.sent("/state")[0].query == {"filter": "", "day": "2031-02-03"}


@pytest.mark.parametrize("text", ["Hello there", "Two\nlines, naïve 日本語 🙂"])
def test_rich_editor_that_drops_its_first_input(page, text):
    page.show("""<div contenteditable id=editor aria-label=Note style="min-height:40px"></div>
        <button onclick="fetch('/done', {method: 'POST',
          body: new URLSearchParams({note: editor.innerText})})">Keep</button>
        <script>editor.addEventListener("beforeinput", (event) => {
          if (editor.querySelector("div")) return;
          event.preventDefault();
          editor.innerHTML = "<div><br></div>";
          getSelection().collapse(editor.firstChild, 0);
        })</script>""")
    page.do("type", "Note", text=text)
    page.do("click", "Keep")
    assert submitted(page) == {"note": text}


def test_form_two_frames_deep_in_another_origin(page, other_site):
    other_site["/form"] = """<div style="height:500px"></div><form method=post action=/done>
        <input name=who aria-label=Who><select name=size aria-label=Size><option>S<option>L</select>
          <button>Send</button>"""
    other_site["/done"] = "Received"
    page.site["/middle"] = f"<p>Middle</p><iframe src={other_site.url('/form')} style='border:9px solid;padding:7px'>"
    page.show("<div style='height:1500px'>Top</div><iframe src=/middle width=500 height=300></iframe>")
    page.do("type", "Who", text="Ada")
    page.do("select", "Size", option="L")
    assert "Received" in page.do("click", "Send").summary
    assert [hit.form for hit in other_site.sent("/done")] == [{"who": "Ada", "size": "L"}]
    assert page.see().full_text.split() == ["Top", "Middle", "Received"]


def test_shadow_menu_inside_a_frame(page):
    page.site[
        "/frame"
    ] = """<x-menu></x-menu><script>const root = document.querySelector("x-menu").attachShadow({mode: "open"});
        root.innerHTML = `<button>Actions</button><div hidden><div role=menuitem>Export</div></div>`;
        root.querySelector("button").onclick = () => root.querySelector("div").hidden = false;
        root.querySelector("[role]").onclick = () => fetch("/export")</script>"""
    page.show("<iframe src=/frame></iframe>")
    assert "Export" not in page.names()
    page.do("click", "Actions")
    page.do("click", "Export")
    assert len(page.site.sent("/export")) == 1


def test_written_and_sandboxed_frames(page):
    page.show("""<iframe srcdoc="<p>From srcdoc"></iframe><iframe sandbox srcdoc="<input aria-label=Boxed>"></iframe>
        <iframe id=editor></iframe><script>const inner = editor.contentDocument;
        inner.open(); inner.write("<body contenteditable aria-label=Body>Old"); inner.close()</script>""")
    assert "From srcdoc" in page.see().text
    page.do("type", "Boxed", text="in")
    page.do("type", "Body", text="New")
    assert page.js("editor.contentDocument.body.innerText") == "New"


def test_inner_area_that_adds_rows_as_it_scrolls(page):
    page.show("""<body style="overflow:hidden"><div id=area style="height:600px;overflow:auto"></div><script>
        function more() { for (let n = 0; n < 40 && area.children.length < 160; n++)
          area.insertAdjacentHTML("beforeend", `<div><a
            href="/row?n=${area.children.length + 1}">Row ${area.children.length + 1}</a></div>`) }
        more(); area.onscroll = () => area.scrollTop + 650 > area.scrollHeight && setTimeout(more, 50)</script>""")
    assert "Row 150" not in page.names()
    results = [page.do("scroll", direction="down") for _ in range(12)]
    assert results[0].changed and not results[-1].changed and "already" in results[-1].summary
    assert page.do("scroll", "area", direction="up").changed
    page.act("click", "Row 150")
    assert page.site.sent("/row")[0].query == {"n": "150"}


def test_styled_checkboxes_and_hidden_file_inputs(page, uploads):
    page.show("""<form method=post action=/done enctype=multipart/form-data>
        <input type=checkbox name=a id=a hidden><label for=a>Gone</label>
        <label><input type=checkbox name=b style="opacity:0;position:absolute;width:0;height:0"><i>◻</i> Faded</label>
        <input type=radio name=c id=c style="position:absolute;left:-9999px"><label for=c>Away</label>
        <label>Resume <input type=file name=cv style="display:none"></label><button>Send</button></form>""")
    for name in ("Gone", "◻ Faded", "Away"):
        page.do("click", name)
        assert page.find(name).checked
    page.do("upload", "Resume", path=str(uploads / "cv.txt"))
    page.do("click", "Send")
    body = page.site.sent("/done")[0].body
    assert b"my life so far" in body and all(f'name="{name}"'.encode() in body for name in "abc")


def test_upload_through_a_button_and_only_of_listed_files(page, uploads, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("keep out")
    (uploads / "link.txt").symlink_to(private)
    page.show("""<button onclick="const input = document.createElement('input'); input.type = 'file';
        input.onchange = () => fetch('/file', {method: 'POST', body: input.files[0]});
          input.click()">Attach</button>""")
    for path in (private, uploads / "link.txt", f"{uploads}/../{tmp_path.name}/private.txt", uploads, "nothing\0"):
        assert "may be uploaded" in page.act("upload", "Attach", path=str(path)).error
    assert "use upload" in page.do("click", "Attach").summary
    page.do("upload", "Attach", path="cv.txt")
    assert [hit.body for hit in page.site.sent("/file")] == [b"my life so far"]


def test_hover_menus(page):
    page.show("""<style>.menu ul{display:none} .menu:hover ul{display:block}</style>
        <div class=menu>Products<ul><li><a href=/done>Kettles</a></ul></div>
        <p><span onmouseenter="tip.hidden = false">Info</span><b id=tip hidden>Ships Monday</b></p>""")
    assert "Ships Monday" in page.do("hover", "Info").summary
    page.do("hover", "Products")
    assert page.do("click", "Kettles").navigated


def test_sliders(page):
    page.show("""<input type=range aria-label=Volume min=0 max=50 step=5 oninput="document.title = this.value">
        <div role=slider tabindex=0 aria-label=Heat aria-valuenow=4 style="width:99px;height:9px" onkeydown="
          this.ariaValueNow = Math.min(10, +this.ariaValueNow + (event.key === 'ArrowRight' ? 2 : -2))"></div>""")
    page.do("type", "Volume", text="35")
    assert not page.act("type", "Volume", text="70").ok and page.see().title == "35"
    page.do("type", "Heat", text="8")
    assert not page.act("type", "Heat", text="30").ok and page.find("Heat").value == "8"


def test_native_and_scripted_dragging(page):
    page.show("""<div draggable=true ondragstart="event.dataTransfer.setData('text', 'card 1')">Card</div>
        <div style="height:80px" ondragover="event.preventDefault()"
          ondrop="fetch('/dropped?what=' + event.dataTransfer.getData('text'))">Done</div>
        <div id=knob style="position:absolute;left:0;top:300px;cursor:move">Knob</div><script>
        knob.onmousedown = () => { onmousemove = (event) => knob.style.left = event.clientX + "px";
          onmouseup = () => onmousemove = null }</script>""")
    page.do("drag", "Card", to=page.find("Done").ref)
    assert page.site.sent("/dropped")[0].query == {"what": "card 1"}
    assert page.do("drag", "Knob", to=[400, 310]).changed
    assert page.js("knob.style.left") == "400px"


def test_fields_that_format_limit_or_spread_their_text(page):
    page.show("""<input aria-label=Phone
          oninput="this.value = this.value.replace(/\\D/g, '').replace(/^(\\d{3})(\\d)/, '($1) $2')">
        <input aria-label=Short maxlength=3 value=ab><input aria-label=Count type=number value=1>
        <p><input aria-label=Code maxlength=1 oninput="this.nextSibling.focus()"><input maxlength=1></p>
        <select multiple aria-label=Tags><option>a<option>b<option disabled>c</select>""")
    assert "(555) 0199" in page.do("type", "Phone", text="5550199").summary
    assert "at most 3" in page.act("type", "Short", text="abcdef").error
    assert "did not stick" in page.act("type", "Count", text="many").error
    assert (page.find("Short").value, page.find("Count").value) == ("ab", "1")
    page.do("type", "Code", text=42)
    page.do("select", "Tags", option=["a", "b"])
    assert "disabled" in page.act("select", "Tags", option="c").error and page.find("Tags").value == "a, b"


def test_a_field_that_is_redrawn_as_it_is_used(page):
    page.show("""<div id=box><input aria-label=Name></div><script>
        function redraw(event) {
          if (event.target.dataset.fresh === event.type + event.target.value) return;
          const copy = event.target.cloneNode();
          copy.dataset.fresh = "focusin" + copy.value;
          event.target.replaceWith(copy); copy.focus(); copy.setSelectionRange(99, 99);
        }
        box.addEventListener("focusin", redraw); box.addEventListener("input", redraw)</script>""")
    assert '="Ada"' in page.do("type", "Name", text="Ada").summary


def test_a_button_that_shows_on_hover_and_an_image_map(page):
    page.show("""<style>.row button{opacity:0} .row:hover button{opacity:1}</style>
        <div class=row>Report <button title=Pin onclick="fetch('/pin')"></button></div>
        <img usemap=#map width=99 height=99 alt=Map src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <map name=map><area shape=circle coords=70,70,9 href=/done alt=South></map>""")
    page.do("hover", "Report")
    page.do("click", "Pin")
    page.do("click", "South")
    assert page.site.sent("/pin") and page.site.sent("/done")
