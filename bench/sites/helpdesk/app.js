const PAGE_SIZE = 10;
const STATUSES = ["Open", "Pending", "Closed"];
const PRIORITIES = ["Low", "Normal", "High", "Urgent"];
const TEAMS = ["Billing", "Platform", "Onboarding", "Security"];
const PLANS = ["Starter", "Team", "Enterprise"];

function h(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat());
  return node;
}

async function api(path, method = "GET", body = undefined) {
  const response = await fetch(`/api/${path}`, { method, body: body && JSON.stringify(body) });
  return response.json();
}

function go(address, message = "") {
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  return render(message);
}

const link = (href, text) => h("a", { href, onclick: event => { event.preventDefault(); go(href); } }, text);
const button = (text, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, text);
const input = (label, name, value = "", more = {}) => h("label", {}, label, h("input", { name, value, ...more }));
const checkbox = (label, name, checked) => h("label", {}, h("input", { type: "checkbox", name, checked }), label);
const choice = (label, name, options, value) =>
  h("label", {}, label, h("select", { name }, options.map(text => h("option", { selected: text === value }, text))));
const table = (headings, rows) =>
  h("table", {}, h("tr", {}, headings.map(text => h("th", {}, text))),
    rows.map(cells => h("tr", {}, cells.map(cell => h("td", {}, cell)))));
const facts = pairs => h("ul", {}, pairs.map(([name, value]) => h("li", {}, `${name}: ${value}`)));

function form(fields, action, submit) {
  const onsubmit = event => {
    event.preventDefault();
    const named = [...event.target.elements].filter(field => field.name);
    submit(Object.fromEntries(named.map(f => [f.name, f.type === "checkbox" ? f.checked : f.value.trim()])));
  };
  return h("form", { onsubmit }, fields, h("button", {}, action));
}

function confirmation(question, action, confirm) {
  const dialog = h("dialog", { onclose: () => dialog.remove() }, h("p", {}, question),
    button(action, confirm), button("Cancel", () => dialog.close()));
  document.querySelector("main").append(dialog);
  dialog.showModal();
}

async function overview() {
  const tickets = await api("tickets");
  const counts = STATUSES.map(status => [`${status} tickets`, tickets.filter(t => t.status === status).length]);
  return ["Overview", facts(counts), link("/tickets/new", "New ticket")];
}

async function ticketList(query) {
  const words = (query.get("q") ?? "").toLowerCase(), status = query.get("status") ?? "Any";
  const page = Number(query.get("page")) || 1;
  const found = (await api("tickets")).filter(
    t => `${t.subject} ${t.customer}`.toLowerCase().includes(words) && ["Any", t.status].includes(status));
  const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const turn = to => () => { query.set("page", to); go(`/tickets?${query}`); };
  const rows = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  return [
    "Tickets",
    link("/tickets/new", "New ticket"),
    form([input("Search tickets", "q", query.get("q") ?? "", { type: "search" }),
      choice("Status", "status", ["Any", ...STATUSES], status)],
    "Search", values => go(`/tickets?${new URLSearchParams(values)}`)),
    table(["Subject", "Customer", "Status", "Priority"],
      rows.map(t => [link(`/tickets/${t.id}`, t.subject), t.customer, t.status, t.priority])),
    h("p", {}, `Page ${page} of ${pages}, ${found.length} tickets`),
    button("Previous page", turn(page - 1), { disabled: page <= 1 }),
    button("Next page", turn(page + 1), { disabled: page >= pages }),
  ];
}

async function newTicket() {
  const customers = (await api("customers")).map(customer => customer.name);
  const create = async values => {
    const fresh = { status: "Open", team: "Onboarding", reference: "none", note: "" };
    const { id } = await api("tickets", "POST", { ...fresh, ...values });
    go(`/tickets/${id}`, "The ticket was created.");
  };
  return ["New ticket", form([input("Subject", "subject", "", { required: true }),
    choice("Customer", "customer", customers), choice("Priority", "priority", PRIORITIES, "Normal")],
  "Create ticket", create)];
}

const saver = path => async values => {
  await api(path, "PATCH", values);
  render("Your changes were saved.");
};

function ticket(t) {
  const remove = async () => {
    await api(`tickets/${t.id}`, "DELETE");
    go("/tickets", `The ticket "${t.subject}" was deleted.`);
  };
  return [
    t.subject,
    facts([["Customer", t.customer], ["Reference", t.reference], ["Assigned team", t.team]]),
    form([choice("Status", "status", STATUSES, t.status), choice("Priority", "priority", PRIORITIES, t.priority),
      choice("Team", "team", TEAMS, t.team), input("Internal note", "note", t.note)],
    "Save ticket", saver(`tickets/${t.id}`)),
    h("p", {}, button("Delete ticket", () => confirmation("Delete this ticket for good?", "Delete", remove))),
  ];
}

async function customerList() {
  const rows = (await api("customers")).map(c => [link(`/customers/${c.id}`, c.name), c.city]);
  return ["Customers", table(["Name", "City"], rows)];
}

function customer(c) {
  const panel = h("div", { role: "tabpanel" });
  const contents = {
    Contact: () => facts([["City", c.city], ["Phone", c.phone]]),
    Subscription: () => facts([["Plan", c.plan], ["Renewal date", c.renewal]]),
    Edit: () => form([input("City", "city", c.city), input("Phone", "phone", c.phone),
      choice("Plan", "plan", PLANS, c.plan)], "Save customer", saver(`customers/${c.id}`)),
  };
  const tabs = Object.keys(contents).map(name => button(name, () => show(name), { role: "tab" }));
  function show(name) {
    for (const tab of tabs) tab.setAttribute("aria-selected", tab.textContent === name);
    panel.replaceChildren(contents[name]());
  }
  show("Contact");
  return [c.name, h("div", { role: "tablist" }, tabs), panel];
}

async function articleList() {
  const items = (await api("articles")).map(a => h("li", {}, link(`/articles/${a.id}`, a.title)));
  return ["Help articles", h("ul", {}, items)];
}

async function settings() {
  const [s] = await api("settings");
  return ["Settings", form([input("Workspace name", "name", s.name),
    choice("Time zone", "timezone", ["UTC", "Europe/Berlin", "America/New_York", "Asia/Tokyo"], s.timezone),
    checkbox("Send a daily digest email", "digest", s.digest), checkbox("Alert on urgent tickets", "alerts", s.alerts)],
  "Save settings", saver("settings/1"))];
}

const LISTS = { "": overview, tickets: ticketList, customers: customerList, articles: articleList, settings };
const DETAILS = { tickets: ticket, customers: customer, articles: a => [a.title, h("p", {}, a.body)] };

async function view() {
  const [, section, id] = location.pathname.split("/");
  if (section === "tickets" && id === "new") return newTicket();
  if (!id && LISTS[section]) return LISTS[section](new URLSearchParams(location.search));
  const record = DETAILS[section] && (await api(section)).find(row => row.id === id);
  return record ? DETAILS[section](record) : ["Page not found"];
}

async function render(message = "") {
  const [title, ...content] = await view();
  document.title = `${title} - Help desk`;
  document.getElementById("root").replaceChildren(
    h("nav", {}, link("/", "Overview"), link("/tickets", "Tickets"), link("/customers", "Customers"),
      link("/articles", "Help articles"), link("/settings", "Settings")),
    h("main", {}, h("h1", {}, title), h("p", { role: "status" }, message), content));
}

addEventListener("popstate", () => render());
render();
