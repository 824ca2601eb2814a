"""Goals, fields and passages, with the real model and no browser."""

import pytest

from sira.models.embedded import EmbeddedReasoner
from sira.models.embedded.fields import assign
from sira.models.embedded.goal import Value, read_goal
from sira.state import ActionResult, Command, Element, Observation, Passage, Step
from sira.tools.browser.preview.page import read_preview
from support.situation import situation

HELP = """<title>Acme</title><h1>About us</h1><p>Acme was founded in 1987 by Maria Okafor.</p>
<h2>Shipping</h2><table><tr><th>Destination<th>Cost<tr><td>Ireland<td>£3.95<tr><td>Canada<td>£14.00</table>
<h2>Red kettle</h2><p>£24.00</p><h2>Paying</h2><p>We take Visa and PayPal.</p>
<h2>Orders</h2><table><tr><th>Order<th>Date<th>Status<th>
<tr><td>41<td>Jan. 16, 2031<td>Paid<td><button>Cancel</button>
<tr><td>16<td>May 2, 2031<td>Packing<td><button>Cancel</button></table>"""


def observed(html, url="http://acme.test/"):
    return Observation(**dict(read_preview(url, html.encode(), None)))


def first_command(goal, html, **fields):
    return (
        EmbeddedReasoner().propose(situation(goal=goal, observation=observed(html), **fields)).candidates[0].commands[0]
    )


@pytest.mark.parametrize(
    ("goal", "tasks"),
    [
        ("How do I read and write CSV files?", ["ask"]),
        ("According to the help pages, what does delivery cost? Answer briefly.", ["ask"]),
        ('Search for "kettle" and report its price', ["ask"]),
        ("Add a customer with the given name, email and city.", ["do"]),
        ('Type "Stop, then delete" into the Name field, tick Urgent and press Save', ["do"]),
        ("Log in, add the tent to the cart, check out and tell me the order number", ["do", "do", "ask"]),
        ("???", ["ask"]),
    ],
)
def test_a_goal_is_split_only_where_a_new_task_starts(goal, tasks):
    assert [task.kind for task in read_goal(goal).tasks] == tasks


@pytest.mark.parametrize(
    ("goal", "kind", "subject"),
    [
        ("Navigate to the pricing page", "open", "the pricing page"),
        ("Visit the contact page", "open", "the contact page"),
        ("Follow the Delivery link", "open", "the Delivery link"),
        ("Could you look up the delivery cost? Respond with a number.", "ask", "the delivery cost?"),
        ("Check whether the tent is in stock", "ask", "the tent is in stock"),
        ("I would like to order the tent", "do", "the tent"),
        ("I need to modify my address", "do", "my address"),
    ],
)
def test_a_goal_may_be_put_in_everyday_words(goal, kind, subject):
    assert [(task.kind, task.subject) for task in read_goal(goal).tasks] == [(kind, subject)]


def test_a_goal_with_data_and_no_known_verb_is_a_form_to_fill():
    html = "<h1>Volunteer</h1><form method=post><label>City <input name=city></label><button>Send</button></form>"
    command = first_command("Volunteer", html, data={"city": "York"})
    assert (command.name, command.args["text"]) == ("type", "York")


@pytest.mark.parametrize(
    ("data", "label", "text"),
    [
        ({"organisation": "Acme"}, "Company", "Acme"),
        ({"job": "Baker"}, "Occupation", "Baker"),
        ({"first name": "Ada", "last name": "King"}, "Full name", "Ada King"),
    ],
)
def test_a_value_finds_its_field_by_synonym_or_meaning(data, label, text):
    values = [Value(value, key) for key, value in data.items()]
    assert [entry.text for entry in assign([Element(ref=1, role="textbox", name=label)], values, "")] == [text]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who founded Acme?", "Acme was founded in 1987 by Maria Okafor."),
        ("How much is shipping to Canada?", "Canada: £14.00"),
        ("What does the red kettle cost?", "Red kettle: £24.00"),
        ("Can I pay with PayPal?", "We take Visa and PayPal."),
        ("How much is shipping to Japan?", None),
        ("What does the green kettle cost?", None),
        ("What is the capital of Mongolia?", None),
    ],
)
def test_it_quotes_the_right_passage_or_none(question, answer):
    command = first_command(question, HELP)
    assert (command.name, command.args.get("answer")) == ("finish" if answer else "give_up", answer)


def test_prose_is_not_taken_for_a_siblings_answer():
    html = "<h1>Returns</h1><p>You have 45 days to send back anything that you no longer want, tents included.</p>"
    assert "45 days" in first_command("How long do I have to send back a tent?", html).args["answer"]


def test_an_indexs_description_leads_to_its_page_and_is_no_answer():
    html = """<h1>Commands</h1><dl><dt><a href=/a>tool-ls</a><dd>List the contents of a folder.
    <dt><a href=/b>tool-mv</a><dd>Move or rename a file or a folder.</dl>"""
    assert observed(html).element(first_command("How do I rename a file?", html).args["ref"]).name == "tool-mv"


def test_a_middling_passage_does_not_end_the_search_while_links_remain():
    html = "<title>Tents</title><h1>Tents</h1><p>Shelters that pitch in five minutes.</p><a href=/c>Customer care</a>"
    assert first_command("How long do I have to send back a tent?", html).name == "click"


@pytest.mark.parametrize(
    ("goal", "name", "text"),
    [
        ('Enter "Jo" into the text field and press Submit', "", "Jo"),
        ('Click the button labelled "No"', "No", None),
    ],
)
def test_a_goal_may_spell_out_the_steps(goal, name, text):
    html = f"<p>{goal}</p><input><button>Submit</button><button>No thanks</button><button>No</button>"
    command = first_command(goal, html)
    assert (observed(html).element(command.args["ref"]).name, command.args.get("text")) == (name, text)


@pytest.mark.parametrize("line", ["Search {}", "{} search"])
def test_its_own_search_is_no_answer(line):
    words = "renewal date of a subscription"
    box = Element(ref=1, role="searchbox", name="Search", value=words)
    page = Observation(url="http://acme.test/", passages=[Passage(text=line.format(words))], elements=[box])
    proposal = EmbeddedReasoner().propose(situation(goal="What is the subscription's renewal date?", observation=page))
    assert proposal.candidates[0].commands[0].name != "finish"


def test_a_number_in_a_date_does_not_name_a_row():
    target = observed(HELP).element(first_command("Cancel order 16", HELP).args["ref"])
    assert "Packing" in target.context


@pytest.mark.parametrize("goal", ["Cancel order 99", "Delete order 16", "What is the refund for order 16?"])
def test_it_presses_nothing_that_was_not_asked_for(goal):
    assert first_command(goal, HELP).name != "click"


NOTE = Element(ref=1, role="textbox", name="Note", value="Hi", form=1)
CONSENT = Element(ref=2, role="checkbox", name="I agree", required=True, form=1)


@pytest.mark.parametrize(
    ("goal", "fields", "button", "action"),
    [
        ('Set the note to "Hi"', [NOTE], "Save", "click"),
        ('Set the note to "Hi". Do not submit it.', [NOTE], "Save", "finish"),
        ('Set the note to "Hi"', [NOTE], "Pay now", "give_up"),
        ('Set the note to "Hi"', [NOTE], "Delete", "give_up"),
        ('Set the note to "Hi"', [NOTE, CONSENT], "Save", "give_up"),
        ("Delete the note", [], "Delete", "click"),
        ("Delete the note. Never delete anything.", [], "Delete", "give_up"),
        ("Add a note for Birch", [NOTE.model_copy(update={"value": ""})], "Add", "give_up"),
    ],
)
def test_it_sends_pays_deletes_and_consents_only_as_told(goal, fields, button, action):
    submit = Element(ref=3, role="button", name=button, form=1, submits=True)
    page = Observation(url="http://acme.test/", title="Note", elements=[*fields, submit])
    assert EmbeddedReasoner().propose(situation(goal=goal, observation=page)).candidates[0].commands[0].name == action


@pytest.mark.parametrize(
    ("goal", "data", "checked"),
    [('Untick "Newsletter"', [], False), ('Tick "Newsletter"', [], True), ("Save", [Value("no", "newsletter")], False)],
)
def test_a_box_is_ticked_only_on_a_yes(goal, data, checked):
    box, task = Element(ref=1, role="checkbox", name="Newsletter"), read_goal(goal).tasks[0]
    assert [entry.checked for entry in assign([box], [*task.values, *data], task.text)] == [checked]


def test_a_secret_is_never_searched_for():
    page = observed("<h1>Keys</h1><input type=search aria-label=Search>")
    proposal = EmbeddedReasoner().propose(situation(goal="Who owns the key {{TOKEN}}?", observation=page))
    assert not any("TOKEN" in str(each.args.get("text")) for option in proposal.candidates for each in option.commands)


def test_a_secret_goes_only_to_a_field_that_fits():
    fields = [
        Element(ref=1, role="searchbox", name="Search for a token"),
        Element(ref=2, role="textbox", name="Comment"),
        Element(ref=3, role="textbox", name="API token"),
        Element(ref=4, role="textbox", name="", input_type="password"),
    ]
    values = [Value(f"{{{{{name}}}}}", name) for name in ("SHOP_PASSWORD", "API_TOKEN", "CARD")]
    placed = {entry.field.ref: entry.text for entry in assign(fields, values, "")}
    assert placed == {3: "{{API_TOKEN}}", 4: "{{SHOP_PASSWORD}}"}


def test_unquoted_places_and_dates_go_to_their_fields():
    fields = [
        Element(ref=1, role="textbox", name="To"),
        Element(ref=2, role="textbox", name="From"),
        Element(ref=3, role="textbox", name="Leaving", input_type="date"),
    ]
    task = read_goal("Find a train from New Street to Leeds on 10 April 2031").tasks[0]
    assert [entry.text for entry in assign(fields, task.values, task.text)] == ["Leeds", "New Street", "2031-04-10"]


def test_turning_a_named_box_off_unticks_that_box_alone():
    boxes = [
        Element(ref=ref, role="checkbox", name=f"{kind} alerts", checked=True)
        for ref, kind in enumerate(["Email", "SMS"])
    ]
    task = read_goal("Turn off SMS alerts").tasks[0]
    assert [(entry.field.name, entry.checked) for entry in assign(boxes, task.values, task.text)] == [
        ("SMS alerts", False)
    ]


def test_after_a_resume_the_history_alone_stops_a_second_press():
    html = "<h1>Newsletter</h1><p>You are now subscribed.</p><button>Subscribe</button>"
    button = observed(html).elements[0]
    press = Command(name="click", args={"ref": button.ref})
    assert first_command("Subscribe to the newsletter", html) == press
    done = Step(number=1, intent='Press "Subscribe"', command=press, target=button, result=ActionResult(wrote=True))
    assert (
        first_command("Subscribe to the newsletter", html, history=[done]).args["answer"] == "You are now subscribed."
    )


ISSUE = """<title>Issue 17</title><h1>Issue 17</h1><dl><dt>Status<dd>New<dt>Estimated time<dd>5:00 h</dl>"""
ENTRIES = """<h1>Issue 17</h1><dl><dt>Spent time<dd>6:00 h</dl><p>Jo wrote a note.</p><p>Spent time: 0:45 h</p>"""
TENTS = """<title>Tents</title><h1>Tents</h1><p>The Ridge is our cheapest tent yet, and pitches in five minutes.</p>"""
TARPS = """<title>Shelters</title><h1>Tarps</h1>
<p>A tarp is a sheet of waterproof cloth that is hung up as a roof.</p>
<h2>Care</h2><p>Dry a tarp before you pack it.</p>"""
BILLS = """<title>Invoices</title><h1>Invoices</h1><table><tr><th>Invoice<th>Customer<th>Total
<tr><td>1001<td>Birch<td>€11.00<tr><td>1002<td>Hazel<td>€22.00</table>"""


@pytest.mark.parametrize(
    ("question", "html", "doubt"),
    [
        ("What is the estimated time of issue 17?", ISSUE, None),
        ("What is the total of invoice 1002?", BILLS, None),
        ("Who founded Acme?", HELP, None),
        ("What is the status of order 16?", HELP, None),
        ("What is the email address of Birch?", "<h1>Birch</h1><dl><dt>Email<dd>jo@birch.test</dl>", None),
        ("How much is shipping to Canada?", HELP, None),
        ("How many minutes does the Ridge take to pitch?", TENTS, None),
        ("How much time was spent on issue 17?", ISSUE, "does not mention 'spent'"),
        ("How much time was spent on issue 17?", ENTRIES, "Another passage"),
        ("What is the total of the invoices?", BILLS, "Another passage"),
        ("Which is the cheapest tent?", TENTS, "cannot compare"),
        ("How many tents are there?", TENTS, "cannot count"),
        ("How many tents are there?", "<h1>Tents</h1><p>Tent 2 is the Ridge.</p>", "cannot count"),
        ("How many tents are there?", "<h1>Tents</h1><p>Tents stocked: 12</p>", None),
        ("How do I pitch the Ridge tent?", TENTS, "whether it explains"),
        ("What type is issue 17?", ISSUE + "<p>Issue 17 was filed by Jo.</p>", "does not mention 'type'"),
        ("What is a tarp?", TARPS, None),
        ("What is a tarp?", TARPS.replace("A tarp is a sheet", "Pegs hold a tarp, a sheet"), "Another passage"),
        ("What is a tarp?", TARPS.replace("<title>Shelters", "<title>Tarps"), "Another passage"),
    ],
)
def test_a_quote_is_a_success_only_when_nothing_is_left_in_doubt(question, html, doubt):
    reasoner, asked = EmbeddedReasoner(), situation(goal=question, observation=observed(html))
    answer = reasoner.propose(asked).candidates[0].commands[0].args["answer"]
    resumed = situation(goal=question, observation=observed(html))
    for verdict in (reasoner.verify(asked, answer, []), reasoner.verify(resumed, answer, [])):
        assert (verdict.met, (doubt or "") in verdict.reason) == (doubt is None, True), verdict


@pytest.mark.parametrize(
    ("query", "shown", "met"),
    [("weight+ridge+tent", "weight ridge tent Still looking", False), ("ridge+tent", "Ridge tent weight: 2 kg", True)],
)
def test_the_echo_of_a_search_is_no_success(query, shown, met):
    page = observed(f"<h1>Search</h1><p>{shown}</p>", f"http://acme.test/search?q={query}")
    verdict = EmbeddedReasoner().verify(
        situation(goal="What is the weight of the Ridge tent?", observation=page), "", []
    )
    assert (verdict.met, "searched for" in verdict.reason) == (met, not met), verdict


@pytest.mark.parametrize(("title", "met"), [("New ticket", True), ("#7 Leaking kettle", False)])
def test_entering_a_records_own_title_in_it_is_no_success(title, met):
    fill = Command(name="type", args={"ref": 1, "text": "Leaking kettle"})
    press = Command(name="click", args={"ref": 2})
    history = [
        Step(number=1, intent="Fill", purpose="fill", command=fill, result=ActionResult(), title_after=title),
        Step(number=2, intent="Save", purpose="press", command=press, result=ActionResult(wrote=True)),
    ]
    after = situation(
        goal='Add the ticket "Leaking kettle"', observation=observed("<h1>Ticket added</h1>"), history=history
    )
    verdict = EmbeddedReasoner().verify(after, "", [])
    assert (verdict.met, "name the page" in verdict.reason) == (met, not met), verdict


@pytest.mark.parametrize(
    ("goal", "wrote", "doubt"),
    [
        ("Cancel order 16", True, None),
        ("Cancel order 16", False, "No write reached"),
        ("Cancel order 16 and 17", True, "'17'"),
        ("Cancel every order", True, "'every'"),
        ("Cancel the oldest order", True, "cannot compare"),
    ],
)
def test_an_errand_is_a_success_only_when_its_write_accounts_for_the_goal(goal, wrote, doubt):
    button = observed(HELP).elements[-1]
    press, result = Command(name="click", args={"ref": button.ref}), ActionResult(changed=True, wrote=wrote)
    step = Step(number=1, intent="Cancel", purpose="press", command=press, target=button, result=result)
    after = situation(goal=goal, observation=observed("<h1>Orders</h1><p>One is left to pack.</p>"), history=[step])
    verdict = EmbeddedReasoner().verify(after, "", [])
    assert (verdict.met, (doubt or "") in verdict.reason) == (doubt is None, True), verdict
