const form = document.getElementById("search");

function make(tag, text, attributes = {}, children = []) {
  const node = document.createElement(tag);
  node.textContent = text;
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Typed text alone names no airport: a suggestion must be picked.
function autocomplete(name) {
  const box = document.getElementById(`${name}-text`), list = document.getElementById(`${name}-list`);
  const show = options => {
    list.replaceChildren(...options);
    list.hidden = !options.length;
    box.setAttribute("aria-expanded", !list.hidden);
  };
  box.addEventListener("input", async () => {
    form.elements[name].value = "";
    const typed = box.value;
    const airports = await (await fetch(`/airports?q=${encodeURIComponent(typed)}`)).json();
    if (box.value !== typed) return;
    show(Object.entries(airports).map(([code, label]) => {
      const option = make("li", label, { role: "option" });
      option.onclick = () => {
        [box.value, form.elements[name].value] = [label, code];
        show([]);
      };
      return option;
    }));
  });
  box.addEventListener("keydown", event => {
    if (event.key === "Escape") show([]);
    if (event.key !== "Enter" || list.hidden) return;
    event.preventDefault();
    list.firstChild.click();
  });
}

function datePicker() {
  const field = document.getElementById("date"), calendar = document.getElementById("calendar");
  const words = (day, parts) => day.toLocaleDateString("en-GB", { timeZone: "UTC", month: "long", year: "numeric", ...parts });
  const iso = day => day.toISOString().slice(0, 10);
  const button = (text, label, onclick, disabled = false) =>
    Object.assign(make("button", text, { type: "button", "aria-label": label }), { onclick, disabled });

  function draw(month) {
    const at = (months, day) => new Date(Date.UTC(month.getUTCFullYear(), month.getUTCMonth() + months, day));
    const days = Array.from({ length: at(1, 0).getUTCDate() }, (_, index) => {
      const day = at(0, index + 1);
      return button(index + 1, words(day, { day: "numeric" }), () => {
        field.value = iso(day);
        calendar.hidden = true;
      });
    });
    days[0].style.gridColumnStart = (at(0, 1).getUTCDay() + 6) % 7 + 1;
    calendar.replaceChildren(
      make("div", "", { class: "month" }, [
        button("‹", "Previous month", () => draw(at(-1, 1)), iso(at(0, 0)) < field.dataset.first),
        make("strong", words(month)),
        button("›", "Next month", () => draw(at(1, 1)), iso(at(1, 1)) > field.dataset.last),
      ]),
      make("div", "", { class: "days" }, ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"].map(name => make("span", name))),
      make("div", "", { class: "days" }, days));
    calendar.hidden = false;
  }
  field.addEventListener("click", () => draw(new Date(field.value || field.dataset.first)));
  document.addEventListener("keydown", event => { if (event.key === "Escape") calendar.hidden = true; });
}

form.addEventListener("submit", event => {
  const needs = {
    from: "Choose the From airport from the suggestions.",
    to: "Choose the To airport from the suggestions.",
    date: "Choose a departure date from the calendar.",
  };
  const missing = Object.keys(needs).filter(name => !form.elements[name].value);
  if (missing.length) event.preventDefault();
  document.getElementById("error").textContent = missing.map(name => needs[name]).join(" ");
});

autocomplete("from");
autocomplete("to");
datePicker();
