import re
from collections import Counter

import pytest
from lxml import html

from sira.bench.judge import Judge
from sira.bench.sites.flights import FlightSite
from sira.bench.sites.flights.inventory import AIRPORTS
from sira.bench.sites.web import WebRequest
from sira.bench.suite import Attempt, Stage
from sira.bench.suites import flightqa
from sira.bench.suites.flight_questions import FAMILIES, family, grade_flight
from sira.errors import SetupError, UnusableReply
from support.bench import answered, public_data, task_named


def query_for(question):
    """The site's query, from the question's words alone."""
    codes = {city: code for code, city in AIRPORTS.items()}
    origin, destination = re.search(r"from (.+?) to (.+?) on", question.text).groups()
    patterns = {
        "passengers": r"for (\d) passengers",
        "stops": r"at most (1) stop",
        "airline": r", on (\w+ \w+)",
        "period": r"leaving in the (\w+)",
        "hours": r"at most (\d+) hours",
        "bag": "(checked bag)",
        "refundable": "(refundable)",
    }
    query = {name: found[1] for name, pattern in patterns.items() if (found := re.search(pattern, question.text))}
    phrases = {"nonstop": {"stops": "0"}, "business": {"cabin": "Business"}, "premium": {"cabin": "Premium economy"}}
    for phrase, fields in phrases.items():
        query |= fields if phrase in question.text else {}
    assert f"{question.search.day.day} {question.search.day:%B %Y}" in question.text
    return query | {"from": codes[origin], "to": codes[destination], "date": str(question.search.day)}


def rows_shown(site, query):
    page = html.fromstring(site.respond(WebRequest("GET", "/flights", query, b"")).text)
    return [" ".join(row.text_content().split()) for row in page.xpath("//tr[td]")]


def test_every_question_is_solved_by_its_filters_and_not_with_one_fewer():
    for number in range(1, FAMILIES + 1):
        site, earlier = FlightSite(1), ""
        for size, question in enumerate(family(1, number), start=3):
            query = query_for(question)
            cheapest = rows_shown(site, query | {"sort": "Lowest price"})[0]
            assert len(query) == size
            assert grade_flight(question, cheapest, site.shown).success
            assert not grade_flight(question, earlier, site.shown).success
            earlier = cheapest


def test_the_seed_decides_the_questions():
    assert family(1, 1) == family(1, 1) != family(2, 1)


def test_paging_shows_every_flight_once():
    site, query = FlightSite(1), query_for(family(1, 1)[0])
    rows = [row for page in range(1, 8) for row in rows_shown(site, query | {"page": str(page)})]
    assert len(rows) == len(set(rows)) == len(site.shown) == 48


def test_answers_must_name_one_shown_flight_at_its_price():
    question, site = family(1, 1)[-1], FlightSite(1)
    number, total = question.best.number, question.search.total(question.best)
    guessed = grade_flight(question, f"{number} for ${total}", site.shown)
    assert (guessed.success, guessed.scores) == (False, {"grounded": 0, "relevant": 1})
    rows_shown(site, query_for(question) | {"sort": "Lowest price"})
    for right in (f"{number} for ${total:,}.", f"{number[:2].lower()} {number[2:]}, USD{total}.00"):
        assert grade_flight(question, right, site.shown).success
    for wrong in (number, f"${total}", f"{number} for ${total}9", f"{number} or QK000, ${total}"):
        assert not grade_flight(question, wrong, site.shown).success


def test_a_question_with_eight_constraints_is_solved_in_the_browser(hands):
    question = family(1, 1)[-1]
    search, query = question.search, query_for(question)
    with task_named(flightqa.load(None, None), "1-8").stage(Stage()) as trial:
        hands.open(trial.url)
        hands.type("From", AIRPORTS[search.origin])
        hands.click("Search flights")
        assert hands.read("Choose the From airport from the suggestions")
        for box, code in (("From", search.origin), ("To", search.destination)):
            hands.type(box, AIRPORTS[code][:5])
            hands.click(f"{AIRPORTS[code]} ({code})")
        hands.click("Departure date", *["Next month"] * (search.day.month - 3), f"{search.day.day} {search.day:%B %Y}")
        hands.select("Cabin", search.cabin)
        hands.select("Passengers", str(search.passengers))
        hands.click("Search flights")
        for field in [each for each in hands.see().elements if each.field in query]:
            if field.options:
                hands.select(field.name, query[field.field])
            else:
                hands.click(field.name)
        hands.select("Sort by", "Lowest price")
        hands.click("Update results")
        assert trial.grade(answered(hands.read(r"Q[A-Z]\d{3}.*")), hands).success


CSV = """num_constraints,constraints,question,seed_id
3,"['one-way', 'Oslo to Rome', 'tomorrow']","A one-way flight, Oslo to Rome, tomorrow?",0
"""


def judged(tmp_path, replies, attempt):
    (tmp_path / "flights.csv").write_text(CSV)
    asked = []
    judge = Judge(lambda prompt: asked.append(prompt) or replies[min(len(asked), len(replies)) - 1])
    with flightqa.load(tmp_path / "flights.csv", None).tasks[0].stage(Stage(judge=judge)) as trial:
        return trial.grade(attempt, None), asked


@pytest.mark.parametrize(("grounded", "relevant"), [("yes", "yes"), ("Yes.", "no"), ("NO", "yes")])
def test_a_published_answer_is_correct_when_grounded_and_relevant(tmp_path, grounded, relevant):
    reply = f"My eyes are open. <grounded>{grounded}</grounded> <relevant>{relevant}</relevant>"
    grade, asked = judged(tmp_path, ["I wonder.", reply], answered("SK1 at 9:00", pages=["first page", "second page"]))
    assert grade.success == (grounded == relevant)
    assert len(asked) == 2
    assert all(part in asked[0] for part in ("first page", "second page", "SK1", "'Oslo to Rome'", "A one-way flight"))


def test_only_answers_are_judged_and_a_judge_without_a_verdict_is_an_error(tmp_path):
    grade, asked = judged(tmp_path, [], Attempt(outcome="max_steps", answer="SK1"))
    assert (grade.success, asked) == (False, [])
    with pytest.raises(UnusableReply):
        judged(tmp_path, ["yes yes"], answered("SK1"))


def test_the_file_may_come_from_a_spreadsheet(tmp_path):
    path = tmp_path / "flights.csv"
    path.write_text(
        "FlightQA\r\n\r\nQuestion; Seed_ID;Constraints;Num_Constraints\r\nTo Rome?;4;[];3.0\r\n;;;\r\n", "utf-16"
    )
    assert [(task.id, task.constraints) for task in flightqa.load(path, None).tasks] == [("4-3", 3)]
    path.write_text(f"{CSV}many,[],To Rome?,0\n")
    with pytest.raises(SetupError, match="row 3"):
        flightqa.load(path, None)


def test_the_published_file_has_twenty_families_of_six():
    suite = flightqa.load(public_data("flightqa.csv"), None)
    assert suite.live
    assert Counter(task.constraints for task in suite.tasks) == dict.fromkeys(range(3, 9), 20)
    assert len({task.family for task in suite.tasks}) == 20
